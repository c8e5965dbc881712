"""What one camera's ingest costs in each encoding and size, from a file and over RTSP."""

from pathlib import Path
from typing import NamedTuple

from daemon.clips import H264, H265, MJPEG, Clips
from daemon.load import FROZEN
from daemon.rtsp import rtsp_camera
from daemon.running import measure
from learning.bench import print_table

SECONDS = 10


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


def measure_format(egret: Path, clips: Clips, form: Format) -> list[str | float]:
    name = form.name.replace(" ", "-").replace(":", "")
    clip = clips.encoded(name, form.options, SECONDS + 4)
    camera = f"min_height = {form.min_height}"
    file = measure(egret, [clip], SECONDS, FROZEN, camera)
    with rtsp_camera(clip, form.codec) as url:
        stream = measure(egret, [url], SECONDS, FROZEN, camera)
    costs = [
        file.milliseconds_a_frame("ingest"),
        stream.milliseconds_a_frame("ingest"),
        stream.milliseconds_a_frame("analysis"),
    ]
    return [form.name, form.min_height, *(f"{cost:.2f}" for cost in costs), stream.peak_megabytes]


def report_formats(egret: Path, clips: Clips) -> None:
    print("CPU ms for each frame analysed, at 10 a second:\n")
    print_table(
        ["Stream", "min_height", "Ingest, file", "Ingest, RTSP", "Analysis", "Peak MB, RTSP"],
        [measure_format(egret, clips, form) for form in FORMATS],
    )
