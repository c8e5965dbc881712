"""How many cameras a machine carries, with the default settings and $EGRET_TEACHER.

All are H.264 files in real time. Costs and dropped frames are counted after a warm-up. For
recall, home clips take the place of some cameras, and a dropped frame's people count as missed.
"""

import math
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from homes.score import score, tracked_boxes
from learning.bench import print_table

from daemon.clips import Clips
from daemon.load import SPARE_SECONDS, print_costs
from daemon.running import Daemon, Usage, running
from daemon.teacher import collect_frames

WARM_UP_SECONDS = 15
QUIET_KILOBITS = 700, 200  # as a camera with a constant bit rate sends it, and one that saves
PREDICTION_ERROR = 0.15
HOMES = ["court-shaking", "lab-close", "hall-overhead", "garden-dark"]
HOMES_SECONDS = 40  # the longest of them ends within this


def steady_usage(egret: Path, sources: Sequence[Path], seconds: int) -> Usage:
    with running(egret, sources) as daemon:
        time.sleep(WARM_UP_SECONDS)
        first = daemon.usage()
        time.sleep(seconds)
        return daemon.usage().since(first)


def length_for(seconds: int) -> int:
    return WARM_UP_SECONDS + seconds + SPARE_SECONDS


def report_quiet(egret: Path, clips: Clips, count: int, seconds: int) -> None:
    for kilobits in QUIET_KILOBITS:
        run = steady_usage(egret, [clips.quiet(length_for(seconds), kilobits)] * count, seconds)
        ratio = run.cpu_seconds / run.seconds_of("ingest")
        print(f"Quiet at {kilobits} kbit/s, they cost {ratio:.2f} times their ingest:\n")
        print_costs([run])


def report_mixed(egret: Path, clips: Clips, count: int, seconds: int) -> None:
    length = length_for(seconds)
    for kilobits in QUIET_KILOBITS:
        quiet = clips.quiet(length, kilobits)
        sources = [quiet if camera % 10 else clips.busy(length, camera) for camera in range(count)]
        print(f"One in ten is busy, and the rest are quiet at {kilobits} kbit/s:\n")
        run = steady_usage(egret, sources, seconds)
        print_costs([run])
        busy = replace(run, cameras=run.cameras[::10])
        print(f"The busy ones drop {busy.percent_dropped():.2f}%.\n")


def report_busy(egret: Path, clips: Clips, count: int, seconds: int) -> None:
    sources = [clips.busy(length_for(seconds), camera) for camera in range(count)]
    print(f"All are busy, for {seconds} s:\n")
    print_costs([steady_usage(egret, sources, seconds)])


def report_prediction(egret: Path, clips: Clips, seconds: int) -> None:
    """It is within its error if the smaller count is carried, and the larger is not."""
    length = length_for(seconds)
    scenes: dict[str, Callable[[int], Path]] = {
        "Busy, 640x480": lambda camera: clips.busy(length, camera),
        "Quiet, 640x480": lambda _: clips.quiet(length, QUIET_KILOBITS[0]),
        "Busy, 1920x1080": lambda camera: clips.full_hd(length, camera),
    }
    rows: list[list[str | float]] = []
    for name, clip_of in scenes.items():
        predicted = int(subprocess.check_output([egret, "bench", clip_of(0)]).split()[-1])
        rows.append([name, predicted])
        fewer = math.ceil(predicted / (1 + PREDICTION_ERROR))
        for count in fewer, math.floor(predicted / (1 - PREDICTION_ERROR)) + 1:
            run = steady_usage(egret, [clip_of(camera) for camera in range(count)], seconds)
            rows[-1] += [count, f"{run.percent_dropped():.2f}"]
    print_table(["Scene", "`egret bench`", "Fewer", "Dropped %", "More", "Dropped %"], rows)


def recalls(daemon: Daemon, homes: Path) -> list[float]:
    frames: dict[str, list[Any]] = {name: [] for name in HOMES}
    daemon.add_cameras({name: homes.resolve() / name / "video.mp4" for name in HOMES})
    for name in HOMES:
        arguments = daemon, frames[name], f"&camera={name}"
        threading.Thread(target=collect_frames, args=arguments).start()
    time.sleep(HOMES_SECONDS)
    found = {name: tracked_boxes(frames[name]) for name in HOMES}
    return [
        score(homes / name / "gt.txt", boxes, range(1, max(boxes) + 1)).recall or 0.0
        for name, boxes in found.items()
    ]


def report_recall(egret: Path, clips: Clips, count: int, homes: Path) -> None:
    length = length_for(HOMES_SECONDS)
    sources = [clips.busy(length, camera) for camera in range(count - len(HOMES))]
    with running(egret, []) as daemon:
        alone = recalls(daemon, homes)
    with running(egret, sources) as daemon:
        time.sleep(WARM_UP_SECONDS)
        loaded, usage = recalls(daemon, homes), daemon.usage()
    print(
        f"Recall, %, alone and among {count} cameras, which drop {usage.percent_dropped():.2f}%:\n"
    )
    print_table(["Clip", "Alone", "Under load"], zip(HOMES, alone, loaded))
