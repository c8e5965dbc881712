"""What the teacher costs the daemon, and what sharing it costs a camera.

The network is the default one, or $EGRET_TEACHER. Memory is the peak resident size, with and
without it. For the alert, one camera cuts from an empty scene to people, as in alerts.py, beside
cameras that are always busy. For recall, home clips play once, side by side and in real time, and
the daemon's stream of frames is scored as `egret detect --learn` is: a labelled person is found by
a tracked box at an IoU of 0.3, on the frames that the daemon analyses.
"""

import json
import multiprocessing
import os
import subprocess
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from homes.score import score, tracked_boxes
from learning.bench import print_table

from daemon import alerts
from daemon.clips import Clips
from daemon.load import FROZEN
from daemon.rtsp import rtsp_camera
from daemon.running import Daemon, running

HOMES = ["door-ambianic", "chair-bend", "garden-dark", "lobby-sofa"]


def report_memory(egret: Path, clips: Clips, cameras: int, seconds: int) -> None:
    rows: list[list[str | float]] = []
    for count in sorted({1, cameras}):
        sources = [clips.busy(seconds, camera) for camera in range(count)]
        for learning, learner in ("off", FROZEN), ("on", ""):
            peaks = []
            for section in ["[teacher]\nmodel = none", ""]:
                with running(egret, sources, learner, sections=section) as daemon:
                    time.sleep(seconds)
                    peaks.append(round(daemon.usage().peak_megabytes))
            rows.append([count, learning, *peaks, peaks[1] - peaks[0]])
    print_table(["Cameras", "Learning", "No teacher, MB", "Teacher, MB", "Added, MB"], rows)


def report_alerts(egret: Path, clips: Clips, cameras: int, seconds: int) -> None:
    count = max(1, seconds // alerts.CYCLE_SECONDS)
    busy = [clips.busy(seconds, camera) for camera in range(cameras)]
    arrivals: list[float] = []
    sent: "multiprocessing.Queue[float]" = multiprocessing.Queue()
    with (
        rtsp_camera(alerts.entrances(clips, count), sent=sent) as url,
        alerts.webhook(arrivals) as hook,
        running(egret, [url, *busy], sections=f"{hook}camera = cam0\n") as daemon,
    ):
        start = time.monotonic()
        frames = [sent.get(timeout=30) for _ in range(count * alerts.CYCLE_SECONDS * alerts.FPS)]
        teacher, usage = daemon.get("teacher"), daemon.usage()
        share = teacher["cpu_seconds"] / (time.monotonic() - start)
    cuts = frames[alerts.EMPTY_SECONDS * alerts.FPS :: alerts.CYCLE_SECONDS * alerts.FPS]
    print(f"Beside {cameras} busy cameras, at a load average of {os.getloadavg()[0]:.1f}:\n")
    print_table(
        ["Raised", "Least, ms", "Median, ms", "Most, ms", "Teacher", "Its cores", "Dropped, %"],
        [[*alerts.summarise(cuts, arrivals), teacher["state"], share, usage.percent_dropped()]],
    )


def collect_frames(daemon: Daemon, frames: list[Any], query: str = "") -> None:
    """Until the daemon stops."""
    with closing(HTTPConnection("127.0.0.1", daemon.port)) as connection:
        headers = {"Authorization": f"Bearer {daemon.token}"}
        connection.request("GET", f"/api/v1/stream?frames=1{query}", None, headers)
        lines = connection.getresponse()
        for line in lines:
            if line == b"event: frame\n":
                frames.append(json.loads(next(lines).removeprefix(b"data: ")))


def report_recall(egret: Path, homes: Path) -> None:
    videos = [homes.resolve() / name / "video.mp4" for name in HOMES]
    served: list[Any] = []
    with running(egret, [video.as_uri() for video in videos]) as daemon:
        threading.Thread(target=collect_frames, args=(daemon, served)).start()
        while any(camera["state"] != "ended" for camera in daemon.get("cameras")["cameras"]):
            time.sleep(1)
    rows: list[list[str | float]] = []
    for index, video in enumerate(videos):
        own = tracked_boxes(frame for frame in served if frame["camera"] == f"cam{index}")
        output = subprocess.check_output([egret, "detect", video, "--learn", "--fps", "10"])
        detected = tracked_boxes(map(json.loads, output.splitlines()))
        recalls = [score(video.with_name("gt.txt"), found, own).recall for found in (detected, own)]
        rows.append([HOMES[index], len(own), *(recall or 0.0 for recall in recalls)])
    print_table(["Clip", "Frames", "`detect`, %", "Daemon, %"], rows)
