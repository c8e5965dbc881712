"""A folder of labelled scenes: scenes.tsv, and NAME/video.mp4 and NAME/gt.txt for each row."""

import csv
import json
import subprocess
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

MIN_HEIGHT = 50  # pixels; the default of `egret detect` and `egret eval`
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-filter_threads", "1")


class Label(NamedTuple):
    """A row of MOT truth. Confidence 0 marks a region to ignore."""

    frame: int
    identity: int
    x: float
    y: float
    w: float
    h: float
    confidence: float = 1
    kind: float = 1
    visibility: float = 1  # -1 if unknown

    @property
    def counts(self) -> bool:
        """Whether `egret eval` expects it to be found."""
        return self.confidence > 0 and self.h >= MIN_HEIGHT and not 0 <= self.visibility < 0.65

    @property
    def feet(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h


class Format(NamedTuple):
    width: int
    height: int
    rate: Fraction


def read_labels(path: Path) -> list[Label]:
    rows = csv.reader(path.read_text().splitlines())
    return [Label(int(row[0]), int(row[1]), *map(float, row[2:9])) for row in rows]


def write_labels(path: Path, labels: list[Label]) -> None:
    path.write_text("".join(",".join(f"{n:.9g}" for n in label) + "\n" for label in labels))


def probe(video: Path) -> Format:
    ask = ["ffprobe", "-v", "error", "-select_streams", "v:0", "-show_streams", "-of", "json"]
    stream = json.loads(subprocess.check_output([*ask, str(video)]))["streams"][0]
    return Format(stream["width"], stream["height"], Fraction(stream["r_frame_rate"]))


@dataclass(frozen=True)
class Scene:
    folder: Path
    update_interval: int
    first_scored: int

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def video(self) -> Path:
        return self.folder / "video.mp4"

    @property
    def truth(self) -> Path:
        return self.folder / "gt.txt"

    @property
    def learn(self) -> tuple[str, ...]:
        """The flags that make `egret detect` learn it."""
        return "--learn", "--update-interval", str(self.update_interval)


def read_fixed_scenes(folder: Path) -> list[Scene]:
    rows = csv.DictReader((folder / "scenes.tsv").read_text().splitlines(), delimiter="\t")
    return [
        Scene(folder / row["name"], int(row["update_interval"]), int(row["first_scored"]))
        for row in rows
        if row["camera"] == "fixed"
    ]


def write_fixed_scenes(folder: Path, scenes: list[Scene]) -> None:
    rows = [f"{s.name}\tfixed\t{s.update_interval}\t{s.first_scored}\n" for s in scenes]
    header = "name\tcamera\tupdate_interval\tfirst_scored\n"
    (folder / "scenes.tsv").write_text("".join([header, *rows]))
