"""What the teacher costs the daemon, and what sharing it costs a camera.

The network is the default one, or $EGRET_TEACHER. Memory is the peak resident size, with and
without it. For the alert, one camera cuts from an empty scene to people, as in alerts.py, beside
cameras that are always busy. For recall, home clips play once, side by side and in real time, and
the daemon's stream of frames is scored as `egret detect --learn` is: a labelled person is found by
a tracked box at an IoU of 0.3, on the frames that the daemon analyses.
"""

import csv
import json
import multiprocessing
import os
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from learning.bench import print_table

from daemon import alerts
from daemon.clips import Clips
from daemon.rtsp import rtsp_camera
from daemon.running import Daemon, running

MIN_IOU = 0.3
HOMES = ["door-ambianic", "chair-bend", "garden-dark", "lobby-sofa"]
Box = tuple[float, ...]


def report_memory(egret: Path, clips: Clips, cameras: int, seconds: int) -> None:
    rows: list[list[str | float]] = []
    for count in sorted({1, cameras}):
        sources, peaks = [clips.busy(seconds, camera) for camera in range(count)], []
        for section in ["[teacher]\nmodel = none", ""]:
            with running(egret, sources, sections=section) as daemon:
                time.sleep(seconds)
                peaks.append(round(daemon.usage().peak_megabytes))
        rows.append([count, *peaks, peaks[1] - peaks[0]])
    print_table(["Cameras", "No teacher, MB", "Teacher, MB", "Added, MB"], rows)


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


def iou(a: Box, b: Box) -> float:
    w, h = (min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in [0, 1])
    shared = max(w, 0) * max(h, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def people_in(labels: Path) -> dict[int, list[Box]]:
    people = defaultdict(list)
    for frame, _, *fields in csv.reader(labels.read_text().splitlines()):
        if float(fields[4]):
            people[int(frame)].append(tuple(map(float, fields[:4])))
    return people


def recall(people: dict[int, list[Box]], frames: list[Any]) -> float:
    hits = total = 0
    for frame in frames:
        left = list(people.get(frame["frame"], []))
        total += len(left)
        for detection in frame["detections"]:
            box = tuple(detection["box"].values())
            best = max(left, key=lambda person: iou(box, person), default=None)
            if best and detection["track"] is not None and iou(box, best) >= MIN_IOU:
                left.remove(best)
                hits += 1
    return 100 * hits / total


def collect_frames(daemon: Daemon, frames: list[Any]) -> None:
    """Until the daemon stops."""
    with closing(HTTPConnection("127.0.0.1", daemon.port)) as connection:
        headers = {"Authorization": f"Bearer {daemon.token}"}
        connection.request("GET", "/api/v1/stream?frames=1", None, headers)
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
        own = [frame for frame in served if frame["camera"] == f"cam{index}"]
        numbers, people = {frame["frame"] for frame in own}, people_in(video.with_name("gt.txt"))
        output = subprocess.check_output([egret, "detect", video, "--learn", "--fps", "10"])
        detected = [
            each for each in map(json.loads, output.splitlines()) if each["frame"] in numbers
        ]
        rows.append([HOMES[index], len(own), recall(people, detected), recall(people, own)])
    print_table(["Clip", "Frames", "`detect`, %", "Daemon, %"], rows)
