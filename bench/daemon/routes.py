"""The time of each HTTP route, on a new connection, while cameras run and learn."""

import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

from daemon.clips import Clips
from daemon.running import Daemon, running
from learning.bench import print_table

ROUNDS = 15
CAMERA = "/api/v1/cameras/cam0"
MARK = {"kind": "false", "box": {"x": 250, "y": 200, "w": 36, "h": 90}}
READINGS = [
    "/healthz",
    "/api/v1/cameras",
    f"{CAMERA}/detections",
    "/api/v1/events",
    "/api/v1/events/counts",
    "/api/v1/detections",
    "/api/v1/detections?limit=1000",
    f"{CAMERA}/learner",
    f"{CAMERA}/learner/export",
    f"{CAMERA}/corrections",
]


class RouteTimer:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, method: str, path: str, body: object = None, shown: str = "") -> bytes:
        start = time.perf_counter()
        answer = self.daemon.ask(method, path, body)
        route = f"`{method} {shown or path}`".replace("cam0", "{name}")
        self.milliseconds[route].append(1000 * (time.perf_counter() - start))
        return answer


def first_camera(daemon: Daemon, field: str) -> int:
    return int(daemon.get("cameras")["cameras"][0][field])


def time_command(timer: RouteTimer, command: str, outcome: str) -> None:
    """Waits until it is done, since the next would be refused till then."""
    before = first_camera(timer.daemon, "updates")
    timer.ask("POST", f"{CAMERA}/learner/{command}")
    while True:
        fresh = first_camera(timer.daemon, "updates") - before
        updates = timer.daemon.get("cameras/cam0/learner")["updates"][:fresh]
        if any(update["outcome"] in (outcome, "unchanged") for update in updates):
            return
        time.sleep(0.05)


def time_pictures(timer: RouteTimer, count: int) -> None:
    """What the page and a recorder ask for."""
    for camera in range(count):
        path = f"/api/v1/cameras/cam{camera}/picture.jpg?width=320"
        timer.ask("GET", path, shown=f"{CAMERA}/picture.jpg?width=320")
    timer.ask("POST", "/v1/vision/detection", timer.ask("GET", f"{CAMERA}/picture.jpg"))
    event = timer.daemon.get("events?limit=1000")["events"][-1]["id"]
    timer.ask("GET", f"/api/v1/events/{event}/clip.mp4", shown="/api/v1/events/{id}/clip.mp4")


def report_routes(egret: Path, clips: Clips, count: int) -> None:
    sources = [clips.busy(60, camera) for camera in range(count)]
    start = time.perf_counter()
    with running(egret, sources) as daemon:
        print(f"With {count} cameras it listens after {time.perf_counter() - start:.2f} s.\n")
        while first_camera(daemon, "model_version") == 1:  # there is nothing to export till then
            time.sleep(0.5)
        timer = RouteTimer(daemon)
        for _ in range(ROUNDS):
            for path in READINGS:
                timer.ask("GET", path)
            time_pictures(timer, count)
            mark = json.loads(timer.ask("POST", f"{CAMERA}/corrections", MARK))["id"]
            timer.ask(
                "DELETE", f"{CAMERA}/corrections/{mark}", shown=f"{CAMERA}/corrections/{{id}}"
            )
            timer.ask("POST", "/api/v1/reload")
            timer.ask("POST", f"{CAMERA}/learner/resume")
            timer.ask("POST", f"{CAMERA}/learner/pause")
        for _ in range(ROUNDS):
            time_command(timer, "rollback", "rolled_back")
            time_command(timer, "reset", "reset")
    print_table(
        ["Route", "Median ms", "Slowest"],
        (
            [route, statistics.median(times), max(times)]
            for route, times in timer.milliseconds.items()
        ),
    )
