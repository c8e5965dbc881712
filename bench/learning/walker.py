"""One person cut out of the footage, to be pasted elsewhere and at other sizes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learning.clips import ClipFrame, Footage, Image, region
from learning.scenes import MIN_HEIGHT, Label

Planes = NDArray[np.float32]

WALK_SECONDS = 2
CLEAR_DIFFERENCE = 16  # levels from the background, summed over the planes, that are surely them


class Unfit(Exception):
    """The footage cannot give this case; the message says why."""


class Pose(NamedTuple):
    label: Label
    planes: Planes  # of the box: Y, U, V, and opacity from 0 to 1


def resized(planes: Planes, height: int, width: int, blur: float = 1) -> Planes:
    """By a triangle filter, `blur` pixels in radius."""

    def weights(new: int, old: int) -> Planes:
        centres = (np.arange(new) + 0.5) * old / new - 0.5
        near = 1 - abs(centres[:, None] - np.arange(old)) / (blur * max(old / new, 1))
        kept = np.maximum(near, 0, dtype=np.float32)
        return np.asarray(kept / kept.sum(axis=1, keepdims=True))

    return weights(height, planes.shape[1]) @ planes @ weights(width, planes.shape[2]).T


def cut_out(image: Image, background: Image, label: Label) -> Pose:
    rows, columns = region(label)
    planes = image[:, rows, columns].astype(np.float32)
    difference = abs(planes - background[:, rows, columns]).sum(axis=0, keepdims=True)
    _, height, width = planes.shape
    smooth = resized(np.minimum(difference / CLEAR_DIFFERENCE, 1), height, width, blur=2)
    return Pose(label, np.concatenate([planes, np.clip(3 * smooth - 1.5, 0, 1)]))


def pasted(frame: ClipFrame, pose: Pose) -> ClipFrame:
    """In front of everyone else, who is then to be ignored."""
    image = frame.image.copy()
    rows, columns = region(pose.label)
    behind = image[:, rows, columns]
    behind[:] = (behind + pose.planes[3] * (pose.planes[:3] - behind)).round()
    others = [label._replace(confidence=0) for label in frame.labels]
    return frame._replace(image=image, labels=[pose.label, *others])


def is_in_the_clear(label: Label, frame: ClipFrame) -> bool:
    _, height, width = frame.image.shape
    inside = 0 <= label.x <= width - label.w and 0 <= label.y <= height - label.h
    touched = any(
        -other.w < other.x - label.x < label.w and -other.h < other.y - label.y < label.h
        for other in frame.labels
        if other is not label and other.h >= label.h / 4  # not the specks of labels made from masks
    )
    upright = label.w <= 0.6 * label.h
    return label.counts and upright and inside and not touched


def clear_walks(footage: Footage) -> Iterator[list[tuple[ClipFrame, Label]]]:
    length = round(WALK_SECONDS / footage.period)
    runs: dict[int, list[tuple[ClipFrame, Label]]] = {}
    for frame in footage.frames:
        runs = {
            label.identity: [*runs.get(label.identity, []), (frame, label)][-length:]
            for label in frame.labels
            if is_in_the_clear(label, frame)
        }
        yield from (run for run in runs.values() if len(run) == length)


@dataclass(frozen=True)
class Walker:
    footage: Footage
    poses: list[Pose]

    @classmethod
    def of(cls, footage: Footage) -> "Walker":
        """The tallest who goes a quarter of their height with nobody touching them."""
        walks = [
            walk
            for walk in clear_walks(footage)
            if math.dist(walk[0][1].feet, walk[-1][1].feet) >= walk[0][1].h / 4
        ]
        if not walks:
            raise Unfit("nobody walks in the clear")
        walk = max(walks, key=lambda walk: min(label.h for _, label in walk))
        return cls(footage, [cut_out(s.image, footage.background, label) for s, label in walk])

    def bounds(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the whole walk."""
        labels = [pose.label for pose in self.poses]
        return (
            math.floor(min(label.x for label in labels)),
            math.floor(min(label.y for label in labels)),
            math.ceil(max(label.x + label.w for label in labels)),
            math.ceil(max(label.y + label.h for label in labels)),
        )

    def placed(self, left: int, top: int, scale: float = 1) -> "Walker":
        """With the corner of its bounds there."""
        old_left, old_top, _, _ = self.bounds()
        poses = []
        for label, planes in self.poses:
            x, y = left + int((label.x - old_left) * scale), top + int((label.y - old_top) * scale)
            w, h = int(label.w * scale), int(label.h * scale)
            poses.append(Pose(label._replace(x=x, y=y, w=w, h=h), resized(planes, h, w)))
        return Walker(self.footage, poses)

    def scaled(self, scale: float) -> "Walker":
        """On the same ground, or as near as fits in the picture. Up to half the walk may be cut."""
        _, height, width = self.footage.background.shape
        left, top, right, bottom = self.bounds()
        wide, tall = math.ceil((right - left) * scale), math.ceil((bottom - top) * scale)
        if wide > width or tall > height:
            if len(self.poses) * self.footage.period <= WALK_SECONDS / 2:
                raise Unfit("too large for the picture")
            return Walker(self.footage, self.poses[:-1]).scaled(scale)
        if min(pose.label.h for pose in self.poses) * scale < MIN_HEIGHT:
            raise Unfit("too small to count")
        left = min(max((left + right - wide) // 2, 0), width - wide)
        return self.placed(left, max(bottom - tall, 0), scale)

    def where_fewest_went(self) -> "Walker":
        _, height, width = self.footage.background.shape
        visits = np.zeros((height, width), int)
        for frame in self.footage.frames:
            for label in frame.labels:
                visits[region(label)] += label.counts
        left, top, right, bottom = self.bounds()
        wide, tall = right - left, bottom - top
        corners = product(range(0, width - wide + 1, 16), range(0, height - tall + 1, 16))
        left, top = min(corners, key=lambda c: int(visits[c[1] :, c[0] :][:tall, :wide].sum()))
        return self.placed(left, top)

    def walk(self) -> list[ClipFrame]:
        """Alone in the empty scene."""
        empty = ClipFrame(self.footage.background, (), self.footage.period)
        return [pasted(empty, pose) for pose in self.poses]
