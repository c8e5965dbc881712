"""Random lines, and how often tracks cross them."""

import csv
import math
import random
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

SHORTEST = 0.3  # of a line, in fractions of the frame

Point = tuple[float, float]
Line = tuple[Point, Point]
Counts = Counter[tuple[str, ...]]  # by the line's text and the direction


class Video(NamedTuple):
    width: int
    height: int
    fps: float


def random_lines(seed: int, count: int) -> list[Line]:
    """Both ends are uniform over the frame."""
    generator = random.Random(seed)
    lines: list[Line] = []
    while len(lines) < count:
        x, y, u, v = (round(generator.random(), 3) for _ in range(4))
        if math.dist((x, y), (u, v)) >= SHORTEST:
            lines.append(((x, y), (u, v)))
    return lines


def as_text(line: Line) -> str:
    return ",".join(str(number) for point in line for number in point)


def is_right_of(line: Line, point: Point) -> bool:
    (x, y), (u, v) = line
    return (u - x) * (point[1] - y) > (v - y) * (point[0] - x)


def count_every_step(tracks: Path, video: Video, lines: list[Line]) -> Counts:
    """Every step of a track's feet over a line, with no allowance for lingering."""
    counts: Counts = Counter()
    last: dict[str, Point] = {}
    for _, track, *box in csv.reader(tracks.read_text().splitlines()):
        x, y, w, h = map(float, box[:4])
        foot = ((x + w / 2) / video.width, (y + h) / video.height)
        step = (last.get(track, foot), foot)
        last[track] = foot
        for line in lines:
            if all(
                is_right_of(a, b[0]) != is_right_of(a, b[1])
                for a, b in [(line, step), (step, line)]
            ):
                counts[as_text(line), "in" if is_right_of(line, foot) else "out"] += 1
    return counts


def count_as_egret(counter: Path, tracks: Path, video: Video, lines: list[Line]) -> Counts:
    command = [str(counter), str(tracks), *map(str, video), *map(as_text, lines)]
    rows = subprocess.check_output(command, text=True).splitlines()
    return Counter(tuple(row.split()) for row in rows)


def close_sets(lines: list[Line], truth: Counts, found: Counts) -> str:
    """Of the sets of ten lines, how many have a total within 5% of the truth's."""

    def total(counts: Counts, chosen: list[Line]) -> int:
        return sum(counts[as_text(line), way] for line in chosen for way in ("in", "out"))

    sets = [lines[start:][:10] for start in range(0, len(lines), 10)]
    errors = [(abs(total(found, each) - total(truth, each)), total(truth, each)) for each in sets]
    return f"{sum(20 * error <= whole for error, whole in errors)} of {len(sets)}"
