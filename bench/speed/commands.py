"""Whole commands, as someone at a terminal waits for them."""

from functools import partial
from pathlib import Path

from speed.clips import EMPTIED, VGA, convert
from speed.egret import CASCADE_ALONE, Egret
from speed.turns import Row, Table

PICTURES, NEGATIVES, FRAMES = 50, 2, 200
TRAINING_PICTURES = 4
WALKER = "210,182,28,76"  # in the first frame


def commands_table(egret: Egret, clip: Path, folder: Path) -> Table:
    """The labels to train on are egret's own detections."""
    video = convert(clip, folder / "short.mp4", "null", FRAMES)
    labelled, images = folder / "set", folder / "set/images"
    convert(clip, images / "%03d.jpg", "framestep=15", PICTURES)
    convert(clip, labelled / "negatives/%03d.jpg", EMPTIED, NEGATIVES)
    egret.run("detect", images, "--format", "mot", "-o", labelled / "gt.txt")

    training = ["--data", labelled, "--last", TRAINING_PICTURES, "-o", folder / "model"]
    commands: dict[str, list[object]] = {
        "`--help`": ["--help"],
        "`detect`, one JPEG": ["detect", images / "001.jpg"],
        "`detect --teacher none`, the same": ["detect", images / "001.jpg", *CASCADE_ALONE],
        f"`detect`, a folder of {PICTURES}": ["detect", images],
        f"`detect`, {FRAMES} frames of H.264": ["detect", video],
        "`detect --learn`, the same": ["detect", video, "--learn"],
        "`follow`, the same": ["follow", video, "--box", WALKER],
        f"`train`, {TRAINING_PICTURES} pictures and {NEGATIVES} negatives": ["train", *training],
    }
    return Table(
        f"From start to exit at {VGA}, with decoding, on all threads.",
        ["Command", "Wall s", "CPU s"],
        [Row([name], partial(egret.whole, *words)) for name, words in commands.items()],
        lambda figures, _: [f"{figures[clock]:.3f}" for clock in ("wall", "cpu")],
    )
