"""Whole videos as they are, with the default settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from learning.scenes import probe
from speed.egret import Egret
from speed.turns import Figures, Row, Table, in_ms, in_ms_and_h

# The flags of `egret detect`, and those of `egret bench`.
MODES: dict[str, tuple[list[str], list[str]]] = {
    "frozen": ([], ["--update-interval", "0"]),
    "learning": (["--learn"], []),
}
SPREAD = ["99th percentile", "worst later frame", "decoding"]


def name_of(video: Path) -> str:
    width, height, _ = probe(video)
    return f"{video.parent.name if video.stem == 'video' else video.stem}, {width}x{height}"


def measure(egret: Egret, video: Path, mode: str) -> Figures:
    """The mean is taken in a run of its own, with no profiling."""
    detect_flags, bench_flags = MODES[mode]
    return egret.detect(video, *detect_flags) | egret.bench(video, *bench_flags)


def cells(figures: Figures, h: float) -> list[str]:
    others = [in_ms(figures.get(name)) for name in (*SPREAD, "update")]
    return [*in_ms_and_h(figures["frame"], h), *others]


def videos_table(egret: Egret, videos: Sequence[Path]) -> Table:
    rows = [
        Row([name_of(video), mode], partial(measure, egret, video, mode))
        for video in videos
        for mode in MODES
    ]
    return Table(
        "Default settings, on every frame. Times are in ms.",
        ["Video", "Model", "A frame", "In H", *map(str.capitalize, SPREAD), "An update"],
        rows,
        cells,
    )
