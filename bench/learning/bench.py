"""What every measurement needs: egret's two commands, some cores, and Markdown."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from learning.scenes import Scene

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Bench:
    egret: Path
    cache: Path
    flags: Sequence[str] = ()  # for every `egret detect`, before a run's own
    cores: int = 1

    def each(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> dict[Job, Result]:
        """The results, in the order of the jobs."""
        listed = list(jobs)
        with ThreadPoolExecutor(self.cores) as pool:
            return dict(zip(listed, pool.map(work, listed)))

    def detect_command(self, source: Path | str, found: Path, flags: Sequence[str]) -> list[str]:
        output = ["--format", "mot", "-o", str(found)]
        return [str(self.egret), "detect", str(source), *output, *self.flags, *flags]

    def detect(self, source: Path, found: Path, flags: Sequence[str]) -> None:
        subprocess.run(self.detect_command(source, found, flags), check=True)

    def score(self, truth: Path, found: Path, first: int, last: int = 0) -> dict[str, float]:
        """What `egret eval` prints. Without `last`, up to the last labelled frame."""
        span = ["--first", str(first), *(["--last", str(last)] if last else [])]
        command = [str(self.egret), "eval", str(truth), str(found), *span]
        return dict(json.loads(subprocess.check_output(command)))

    def miss_rate(self, scene: Scene, flags: Sequence[str]) -> float:
        """Log-average, in percent, from the scene's first scored frame."""
        with tempfile.TemporaryDirectory() as folder:
            found = Path(folder, "found.txt")
            self.detect(scene.video, found, ["--threshold", "0", *flags])
            return self.score(scene.truth, found, scene.first_scored)["lamr"]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Whole numbers are grouped in thousands, and others get one decimal."""

    def text(cell: str | float) -> str:
        if isinstance(cell, str):
            return cell
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.1f}"

    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(text, row)), "|")
    print(flush=True)
