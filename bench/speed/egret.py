"""The ways to time egret."""

import json
import os
import re
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from speed.turns import Figures


# The figures of the scans are the cascade's. A later --teacher among the flags replaces this.
CASCADE_ALONE = ("--teacher", "none")


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Egret:
    program: Path

    def run(self, *arguments: object, kernels: str = "") -> str:
        """What it printed. Its messages are shown only if it fails."""
        command = [str(word) for word in (self.program, *arguments)]
        environment = os.environ | ({"EGRET_KERNELS": kernels} if kernels else {})
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        if result.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{result.stderr}")
        return result.stdout

    def machine(self) -> str:
        facts = dict(re.findall(r"^(\w+)  +(.*)", self.run("bench", "--frames", 1), re.M))
        return f"{facts['processor']}, {facts['cores']} cores, {facts['kernels']} kernels"

    def detect(self, video: Path, *flags: object, kernels: str = "") -> Figures:
        """The CPU time of a "frame" and, if there were any, of an "update", by --stats."""
        with tempfile.NamedTemporaryFile() as stats:
            self.run(
                "detect", video, *CASCADE_ALONE, *flags, "--stats", stats.name, kernels=kernels
            )
            totals = json.loads(Path(stats.name).read_text())
        figures = {"frame": totals["hot_seconds"] / totals["frames"]}
        if totals["updates"]:
            figures["update"] = totals["update_seconds"] / totals["updates"]
        return figures

    def bench(self, video: Path, *flags: object) -> Figures:
        """The times that `egret bench` gives for every frame of a video, by its names for them."""
        text = self.run(
            "bench", video, "--fps", 1000, "--frames", 1_000_000, *CASCADE_ALONE, *flags
        )
        lines = re.findall(r"^ *(.+?) +([\d.]+) ms", text, re.M)
        return {name: float(ms) / 1000 for name, ms in lines}

    def whole(self, *arguments: object) -> Figures:
        """The "wall" and "cpu" time of a command from start to exit, on all its threads."""
        wall, cpu = time.perf_counter(), children_cpu_seconds()
        self.run(*arguments)
        return {"wall": time.perf_counter() - wall, "cpu": children_cpu_seconds() - cpu}
