"""A full scan of every frame, beside a small network."""

from functools import partial
from pathlib import Path

from speed.clips import VGA, Size
from speed.egret import Egret
from speed.openvino import time_network
from speed.turns import Row, Table, in_ms_and_h

YOLOX_SIZES = (Size(416, 320), VGA)


def yolox_row(library: Path, model: Path, size: Size) -> Row:
    measure = partial(time_network, library, model, *size)
    _, precision = measure()
    return Row([f"YOLOX-nano {size}, {precision}"], lambda: {"frame": measure()[0]})


def scans_table(egret: Egret, clip: Path, peers: list[Row]) -> Table:
    def row(label: str, min_height: int, *flags: str, kernels: str = "") -> Row:
        scan = ("--scan", "full", "--min-height", min_height, *flags)
        measure = partial(egret.detect, clip, *scan, kernels=kernels)
        return Row([f"egret from {min_height} px, {label}"], measure)

    rows = [
        row("no tracks", 100, "--no-track"),
        row("no tracks, at most AVX2", 100, "--no-track", kernels="avx2"),
        row("with tracks", 100),
        row("with tracks, at most AVX2", 100, kernels="avx2"),
        row("no tracks", 50, "--no-track"),
        row("with tracks", 50),
    ]
    return Table(
        f"A full scan of the sample footage at {VGA}.",
        ["Detector", "ms a frame", "In H"],
        [*rows, *peers],
        lambda figures, h: in_ms_and_h(figures["frame"], h),
    )
