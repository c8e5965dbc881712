"""How the time grows with the picture, when it is busy and when it is empty.

The clips are synthetic. An enlarged one has less detail than a real camera of its size would give,
and a tiled one has more people.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learning.scenes import MIN_HEIGHT
from speed.clips import EMPTIED, VGA, Size, convert, resized, tiled
from speed.egret import Egret
from speed.turns import Figures, Row, Table, in_ms, in_ms_and_h

SIZES = (Size(320, 240), VGA, Size(1920, 1080), Size(3840, 2160))
FRAMES = 60


def measure(egret: Egret, clip: Path, size: Size, min_height: int) -> Figures:
    seconds = egret.detect(clip, "--min-height", min_height)["frame"]
    return {"frame": seconds, "megapixel": seconds * 1e6 / (size.width * size.height)}


def rows_of(egret: Egret, scene: Path) -> Iterator[Row]:
    def make(size: Size, kind: str, filters: str) -> Path:
        return convert(scene, scene.with_name(f"{scene.stem}-{kind}-{size}.mp4"), filters)

    def row(clip: Path, size: Size, kind: str, min_height: int) -> Row:
        labels = [f"{scene.stem}, {kind}", str(size), str(min_height)]
        return Row(labels, partial(measure, egret, clip, size, min_height))

    clips = {size: make(size, "resized", resized(size)) for size in SIZES}
    large = [size for size in SIZES if size > VGA]
    for size in SIZES:
        yield row(clips[size], size, "resized", MIN_HEIGHT)
    for size in large:
        yield row(clips[size], size, "resized", MIN_HEIGHT * size.width // VGA.width)
    for size in large:
        yield row(make(size, "tiled", tiled(size)), size, "tiled", MIN_HEIGHT)


def sizes_table(egret: Egret, clip: Path, folder: Path) -> Table:
    busy = convert(clip, folder / "busy.y4m", "null", FRAMES)
    empty = convert(clip, folder / "empty.y4m", EMPTIED, FRAMES)
    return Table(
        f"Frozen, on {FRAMES} frames made from the sample footage.",
        ["Scene", "Size", "From px", "ms a frame", "In H", "ms a megapixel"],
        [*rows_of(egret, busy), *rows_of(egret, empty)],
        lambda figures, h: [*in_ms_and_h(figures["frame"], h), in_ms(figures["megapixel"])],
    )
