"""Scores a home camera's clip as its owner would: by tracked boxes, since only those raise alerts.

A box is right at an IoU of 0.3 with a labelled person. It is ignored on a doubtful one, and if it
is under 40 pixels both ways.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

MIN_IOU = 0.3
MIN_SIDE = 40
FIRST_LABELLED = 10

Box = tuple[float, ...]  # left, top, width, height
Found = dict[int, list[Box]]  # by frame, most confident first


class Score(NamedTuple):
    recall: float | None  # percent; None if the clip has nobody
    false: float  # boxes in 100 frames


def iou(a: Box, b: Box) -> float:
    w, h = (min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in [0, 1])
    shared = max(w, 0) * max(h, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared or 1)


def tracked_boxes(frames: Iterable[Any]) -> Found:
    """From egret's JSON."""
    return {
        frame["frame"]: [tuple(d["box"].values()) for d in frame["detections"] if d["track"]]
        for frame in frames
    }


def score(labels: Path, found: Found, frames: Iterable[int]) -> Score:
    people: Found = defaultdict(list)
    doubtful: Found = defaultdict(list)
    for number, _, *fields in csv.reader(labels.read_text().splitlines()):
        kind = people if float(fields[4]) else doubtful
        kind[int(number)].append(tuple(map(float, fields[:4])))

    hits = total = false = count = 0
    for count, frame in enumerate(frames, 1):
        left = people[frame]
        total += len(left)
        for box in found.get(frame, []):
            best = max(left, key=lambda person: iou(box, person), default=None)
            if best and iou(box, best) >= MIN_IOU:
                left.remove(best)
                hits += 1
            elif max(box[2:]) >= MIN_SIDE:
                false += all(iou(box, other) < MIN_IOU for other in doubtful[frame])
    return Score(100 * hits / total if total else None, 100 * false / count)
