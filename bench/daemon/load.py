"""What many cameras cost: CPU, dropped frames, latency and memory."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from daemon.clips import Clips
from daemon.rtsp import rtsp_camera
from daemon.running import Usage, measure, running
from learning.bench import print_table

FROZEN = "update_interval = 0"
SPARE_SECONDS = 20  # so that no clip ends within a run
PARTS = "ingest", "analysis", "teacher", "learning"


def print_costs(runs: Sequence[Usage]) -> None:
    print_table(
        ["Cameras", "CPU ms a frame", *(f"Of it {part}" for part in PARTS)]
        + ["Updates", "Dropped %", "Peak MB", "MB a camera"],
        (
            [
                len(run.cameras),
                *(f"{run.milliseconds_a_frame(part):.2f}" for part in ("", *PARTS)),
                run.total("updates"),
                f"{run.percent_dropped():.2f}",
                run.peak_megabytes,
                run.peak_megabytes / len(run.cameras),
            ]
            for run in runs
        ),
    )


def latency(run: Usage, percentile: str) -> float:
    """In milliseconds: the mean of the cameras' own."""
    return 1000 * statistics.fmean(each["latency_seconds"][percentile] for each in run.cameras)


def report_scaling(egret: Path, clips: Clips, counts: Sequence[int], seconds: int) -> None:
    """Files in real time. Each camera shows another part of the footage, in a phase of its own."""
    sources = [clips.busy(seconds + SPARE_SECONDS, camera) for camera in range(max(counts))]
    learning, frozen = [], []
    for count in counts:
        learning.append(measure(egret, sources[:count], seconds))
        frozen.append(measure(egret, sources[:count], seconds, FROZEN))
    print(f"Files, out of phase, for {seconds} s from the start:\n")
    print_costs(learning)
    print("Latency in ms, with learning off and on:\n")
    print_table(
        ["Cameras", "p50 off", "p50 on", "p99 off", "p99 on", "p99 on/off"],
        (
            [
                len(on.cameras),
                *(latency(run, percentile) for percentile in ("p50", "p99") for run in (off, on)),
                f"{latency(on, 'p99') / latency(off, 'p99'):.2f}",
            ]
            for off, on in zip(frozen, learning)
        ),
    )


def report_in_phase(egret: Path, clips: Clips, count: int, seconds: int) -> None:
    """The camera's own process shares the cores, but is not in the CPU time."""
    with rtsp_camera(clips.busy(seconds + SPARE_SECONDS)) as url:
        run = measure(egret, [url] * count, seconds)
    print(f"RTSP, with every camera's frame arriving at once, for {seconds} s from the start:\n")
    print_costs([run])


def report_memory(egret: Path, clips: Clips, count: int, seconds: int) -> None:
    """Hurried learning by day and night fills every store. Many cameras would starve the learner,
    so a few run beside one, and the difference gives the figure for `count`."""
    clip, few = clips.day_and_night(), 4
    hurried = "update_interval = 20\ncpu_budget = 1"
    with running(egret, [clip], hurried) as one, running(egret, [clip] * few, hurried) as several:
        time.sleep(seconds)
        alone, together = one.usage(), several.usage()
    each = (together.peak_megabytes - alone.peak_megabytes) / (few - 1)
    projected = (alone.peak_megabytes + each * (count - 1)) / count
    versions = min(camera["model_version"] for camera in alone.cameras + together.cameras)
    print(f"Peak MB after {seconds} s of days and nights, with an update every 20 frames:\n")
    print_table(
        ["1 camera", f"{few} cameras", "Each further one", f"A camera at {count}, projected"]
        + ["Fewest versions"],
        [[alone.peak_megabytes, together.peak_megabytes, each, projected, versions]],
    )
