"""A daemon with fresh storage, and what it and the kernel tell of its costs."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

COUNTS = "frames", "dropped", "updates", "teacher_queries"
FORM_TYPE = "multipart/form-data; boundary=egret-bench"
FORM = (
    b'--egret-bench\r\nContent-Disposition: form-data; name="image"; filename="image.jpg"\r\n'
    b"\r\n%s\r\n--egret-bench--\r\n"
)


@dataclass(frozen=True)
class Usage:
    """From the daemon's start, so start-up counts."""

    cameras: list[dict[str, Any]]  # as the API gives them
    cpu_seconds: float  # of the whole process
    peak_megabytes: float  # resident, with the shared libraries

    def total(self, field: str) -> int:
        return sum(int(camera[field]) for camera in self.cameras)

    def seconds_of(self, part: str) -> float:
        """A part of the cameras' `cpu_seconds`."""
        return sum(float(camera["cpu_seconds"][part]) for camera in self.cameras)

    def milliseconds_a_frame(self, part: str = "") -> float:
        """Of such a part, or else of the whole process."""
        return 1000 * (self.seconds_of(part) if part else self.cpu_seconds) / self.total("frames")

    def since(self, earlier: "Usage") -> "Usage":
        """With the counts and the CPU times of the span between the two."""
        cameras = [
            now
            | {field: now[field] - then[field] for field in COUNTS}
            | {
                "cpu_seconds": {
                    k: v - then["cpu_seconds"][k] for k, v in now["cpu_seconds"].items()
                }
            }
            for now, then in zip(self.cameras, earlier.cameras)
        ]
        return Usage(cameras, self.cpu_seconds - earlier.cpu_seconds, self.peak_megabytes)

    def percent_dropped(self) -> float:
        return 100 * self.total("dropped") / (self.total("frames") + self.total("dropped"))


@dataclass(frozen=True)
class Daemon:
    pid: int
    port: int
    token: str
    storage: Path

    def ask(self, method: str, path: str, body: object = None) -> bytes:
        """A body of bytes is sent as a form's image, and any other as JSON."""
        headers = {"Authorization": f"Bearer {self.token}"}
        content = None
        if isinstance(body, bytes):
            headers["Content-Type"], content = FORM_TYPE, FORM % body
        elif body is not None:
            content = json.dumps(body).encode()
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            answer = response.read()
        if response.status >= 400:
            raise SystemExit(f"{method} {path}: {answer.decode()}")
        return answer

    def get(self, path: str) -> Any:
        return json.loads(self.ask("GET", f"/api/v1/{path}"))

    def add_cameras(self, sources: dict[str, Path]) -> None:
        """By name, and waits until they are there. Each file plays once."""
        with (self.storage / "egret.conf").open("a") as config:
            config.writelines(f"[camera {name}]\nsource = {at}\n" for name, at in sources.items())
        self.ask("POST", "/api/v1/reload")

    def usage(self) -> Usage:
        cameras = self.get("cameras")["cameras"]
        for camera in cameras:
            if camera["state"] not in ("online", "ended"):
                raise SystemExit(f"{camera['source']} is {camera['state']}: {camera['error']}")
        process = Path("/proc", str(self.pid))
        user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
        peak = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]
        ticks = int(user) + int(system)
        return Usage(cameras, ticks / os.sysconf("SC_CLK_TCK"), int(peak) * 1024 / 1e6)


@contextmanager
def running(
    egret: Path,
    sources: Sequence[Path | str],
    learner: str = "",
    camera: str = "",
    sections: str = "",
) -> Iterator[Daemon]:
    """The cameras are cam0, cam1 and so on. `learner` and `camera` are lines for those sections."""
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "egret.conf"), Path(folder, "log")
        lines = ["[http]", "listen = 127.0.0.1:0", "[storage]", f"dir = {folder}"]
        lines += [sections, "[learner]", learner]
        for index, source in enumerate(sources):
            lines += [f"[camera cam{index}]", f"source = {source}", camera]
            lines += ["loop = true"] if isinstance(source, Path) else []
        config.write_text("\n".join(lines) + "\n")
        with log.open("w") as errors:
            process = subprocess.Popen([egret, "serve", "--config", config], stderr=errors)
        try:
            while not (port := re.search(r"listening on \S+:(\d+);", log.read_text())):
                if process.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.02)
            token = Path(folder, "token").read_text().strip()
            yield Daemon(process.pid, int(port[1]), token, Path(folder))
        finally:
            process.terminate()
            process.wait()


def measure(
    egret: Path, sources: Sequence[Path | str], seconds: float, learner: str = "", camera: str = ""
) -> Usage:
    with running(egret, sources, learner, camera) as daemon:
        time.sleep(seconds)
        return daemon.usage()
