"""What a flood of requests costs detection.

Four busy cameras run and learn, over a history of 100,000 events. wrk keeps 32 connections asking
for one route as fast as it is answered, and shares the machine.
"""

import re
import subprocess
import time
from pathlib import Path

from daemon.clips import Clips
from daemon.events import fill
from daemon.running import Daemon, running
from learning.bench import print_table

CAMERAS = 4
EVENTS = 100_000
CONNECTIONS = 32
ROUTES = ["cameras", "events", "events?limit=1000", "events/counts", "detections"]


def flood(daemon: Daemon, route: str, seconds: int) -> list[int]:
    """Answers a second, and how many in all were errors."""
    report = subprocess.check_output(
        ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", f"--timeout={seconds}"]
        + ["-H", f"Authorization: Bearer {daemon.token}"]
        + [f"http://127.0.0.1:{daemon.port}/api/v1/{route}"],
        text=True,
    )
    rate = re.findall(r"Requests/sec:\s*(\d+)", report)[0]
    return [int(rate), sum(map(int, re.findall(r"Non-2xx or 3xx responses: (\d+)", report)))]


def measure(daemon: Daemon, route: str | None, seconds: int) -> list[str | float]:
    before = daemon.usage()
    if route:
        answers = flood(daemon, route, seconds)
    else:
        answers = [0, 0]
        time.sleep(seconds)
    after = daemon.usage()
    frames = [after.total(field) - before.total(field) for field in ("frames", "dropped")]
    return [f"`{route}`" if route else "None", *answers, *frames]


def report_flood(egret: Path, clips: Clips, seconds: int) -> None:
    with running(egret, [clips.busy(60, camera) for camera in range(CAMERAS)]) as daemon:
        fill(daemon, EVENTS)
        time.sleep(3)  # for the cameras to start, and the writer to catch up
        rows = [measure(daemon, route, seconds) for route in [None, *ROUTES]]
    print(f"{CAMERAS} cameras, while {CONNECTIONS} connections ask for {seconds} s:\n")
    print_table(["Flood", "Answers a second", "Errors", "Frames analysed", "Dropped"], rows)
