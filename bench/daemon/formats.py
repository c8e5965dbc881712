"""What one camera's ingest costs in each encoding and size, from a file and over RTSP."""

import time
from pathlib import Path
from typing import NamedTuple

from daemon.clips import H264, H265, MJPEG, Clips
from daemon.load import FROZEN
from daemon.rtsp import rtsp_camera
from daemon.running import running
from learning.bench import print_table

WARM_UP_SECONDS, SECONDS = 2, 8


class Format(NamedTuple):
    name: str
    codec: str
    options: str
    min_height: int = 50


FORMATS = [
    Format("H.264 640x480", "h264", f"-s 640x480 {H264} -b:v 700k"),
    Format("H.264 640x480 4:2:2", "h264", f"-s 640x480 {H264} -b:v 700k -pix_fmt yuvj422p"),
    Format("H.265 640x480", "h265", f"-s 640x480 {H265} -b:v 500k"),
    Format("MJPEG 640x480", "mjpeg", f"-s 640x480 {MJPEG} -pix_fmt yuvj420p"),
    Format("MJPEG 640x480 4:2:2", "mjpeg-422", f"-s 640x480 {MJPEG} -pix_fmt yuvj422p"),
    Format("MJPEG 640x480 at 30 fps", "mjpeg", f"-s 640x480 -r 30 {MJPEG} -pix_fmt yuvj420p"),
    Format("H.264 1920x1080", "h264", f"-s 1920x1080 {H264} -b:v 3M", min_height=200),
    Format("H.264 3840x2160", "h264", f"-s 3840x2160 {H264} -b:v 8M", min_height=400),
]


class Cost(NamedTuple):
    ingest: float  # ms a frame: the whole process but for the next two, so every thread counts
    analysis: float
    teacher: float
    peak_megabytes: float


def steady_cost(egret: Path, source: Path | str, min_height: int) -> Cost:
    with running(egret, [source], FROZEN, f"min_height = {min_height}") as daemon:
        time.sleep(WARM_UP_SECONDS)
        first = daemon.usage()
        time.sleep(SECONDS)
        run = daemon.usage().since(first)
    whole, analysis, teacher = map(run.milliseconds_a_frame, ("", "analysis", "teacher"))
    return Cost(whole - analysis - teacher, analysis, teacher, run.peak_megabytes)


def measure_format(egret: Path, clips: Clips, form: Format) -> list[str | float]:
    name = form.name.replace(" ", "-").replace(":", "")
    clip = clips.encoded(name, form.options, WARM_UP_SECONDS + SECONDS + 4)
    file = steady_cost(egret, clip, form.min_height)
    with rtsp_camera(clip, form.codec) as url:
        stream = steady_cost(egret, url, form.min_height)
    return [form.name, form.min_height, file.ingest, *stream]


def report_formats(egret: Path, clips: Clips) -> None:
    print("CPU ms for each frame analysed, at 10 a second, after start-up:\n")
    print_table(
        ["Stream", "min_height", "Ingest, file", "Ingest, RTSP", "Analysis", "Teacher"]
        + ["Peak MB, RTSP"],
        [measure_format(egret, clips, form) for form in FORMATS],
    )
