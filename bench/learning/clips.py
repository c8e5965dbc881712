"""Synthetic clips from labelled footage. A clip is an iterable of shots, made as they are played.

Nothing here is random without a fixed seed. The end-to-end tests use it too, so it needs no OpenCV.
"""

import math
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learning.scenes import FFMPEG, Label, probe

Picture = NDArray[np.uint8]  # planes Y, U and V, all of full size, in video range

BLACK, WHITE, NO_COLOUR = 16, 235, 128
BACKGROUND_SAMPLES = 40


class Shot(NamedTuple):
    picture: Picture
    labels: Sequence[Label]  # their frame numbers mean nothing
    seconds: float  # until the next shot
    part: str = ""  # neighbours that share a name are scored together


Clip = Iterable[Shot]


class Light(NamedTuple):
    gain: float = 1
    gamma: float = 1
    colour: bool = True


DAYLIGHT = Light()
INFRARED = Light(gain=0.9, gamma=0.6, colour=False)  # flat and grey; real dyes change tone too
NIGHT = Light(gain=0.25, colour=False)


def region(label: Label) -> tuple[slice, slice]:
    """The rows and columns of its box."""
    return (
        slice(max(round(label.y), 0), max(round(label.y + label.h), 0)),
        slice(max(round(label.x), 0), max(round(label.x + label.w), 0)),
    )


@dataclass(frozen=True)
class Footage:
    shots: list[Shot]

    @classmethod
    def read(cls, video: Path, labels: list[Label]) -> "Footage":
        """Holds every frame in memory, at three bytes a pixel."""
        width, height, rate = probe(video)
        raw = ["-sws_flags", "neighbor", "-pix_fmt", "yuv444p", "-f", "rawvideo", "-"]
        data = subprocess.check_output([*FFMPEG, "-i", str(video), "-fps_mode", "vfr", *raw])
        pictures = np.frombuffer(data, np.uint8).reshape(-1, 3, height, width)
        of_frame: list[list[Label]] = [[] for _ in pictures]
        for label in labels:
            of_frame[label.frame - 1].append(label)
        return cls([Shot(*pair, float(1 / rate)) for pair in zip(pictures, of_frame)])

    @property
    def period(self) -> float:
        return self.shots[0].seconds

    @cached_property
    def background(self) -> Picture:
        """The median of each pixel, over the frames in which no label covers it, if any."""
        samples = self.shots[:: math.ceil(len(self.shots) / BACKGROUND_SAMPLES)]
        pictures = np.stack([shot.picture for shot in samples])
        covered = np.zeros(pictures.shape, bool)
        for mask, shot in zip(covered, samples):
            for label in shot.labels:
                rows, columns = region(label)
                mask[:, rows, columns] = True
        covered &= ~covered.all(axis=0)
        ranked = np.sort(np.where(covered, np.uint8(255), pictures), axis=0)
        median: Picture = np.take_along_axis(ranked, (~covered).sum(axis=0)[None] // 2, axis=0)[0]
        return median

    def empty(self, seconds: float, period: float = 0) -> Clip:
        return held(Shot(self.background, (), period or self.period), seconds)


def held(shot: Shot, seconds: float) -> Clip:
    return repeat(shot, round(seconds / shot.seconds))


def scored(part: str, clip: Clip) -> Clip:
    return (shot._replace(part=part) for shot in clip)


def relit(clip: Clip, light: Light) -> Iterator[Shot]:
    levels = np.arange(256)
    brightness = np.clip((levels - BLACK) / (WHITE - BLACK), 0, 1) ** light.gamma * light.gain
    luma = BLACK + (WHITE - BLACK) * np.minimum(brightness, 1)
    chroma = NO_COLOUR + (levels - NO_COLOUR) * light.gain * light.colour
    tables = [np.clip(t.round(), 0, 255).astype(np.uint8).tobytes() for t in (luma, chroma, chroma)]

    source = picture = np.empty(0, np.uint8)
    for shot in clip:
        if shot.picture is not source:  # a held frame is relit once
            source = shot.picture
            planes = (plane.tobytes().translate(table) for plane, table in zip(source, tables))
            picture = np.frombuffer(b"".join(planes), np.uint8).reshape(source.shape)
        yield shot._replace(picture=picture)


def viewed(shot: Shot, across: float, down: float) -> Shot:
    """Through a window of 7/8 the size, which 0 puts at one edge and 1 at the other.

    Someone with less than three quarters inside is to be ignored.
    """
    _, full_height, full_width = shot.picture.shape
    width, height = full_width * 7 // 64 * 8, full_height * 7 // 64 * 8
    left, top = round(across * (full_width - width)), round(down * (full_height - height))
    picture = shot.picture[:, top : top + height, left : left + width]
    labels = []
    for label in shot.labels:
        label = label._replace(x=label.x - left, y=label.y - top)
        rows, columns = region(label)
        inside = picture[0, rows, columns].size >= 0.75 * label.w * label.h
        labels.append(label if inside else label._replace(confidence=0))
    return shot._replace(picture=picture, labels=labels)


def corrupted(clip: Clip) -> Iterator[Shot]:
    """As after lost packets: blocks turn up in wrong places, and one row smears to the bottom."""
    random, block = np.random.default_rng(1), 32
    for shot in clip:
        picture = shot.picture.copy()
        _, height, width = picture.shape
        corners = (height - block, width - block) * 2
        for y, x, from_y, from_x in random.integers(corners, size=(picture[0].size // 8192, 4)):
            stray = shot.picture[:, from_y : from_y + block, from_x : from_x + block]
            picture[:, y : y + block, x : x + block] = stray
        row = random.integers(height // 4, height)
        picture[:, row:] = picture[:, row, None]
        picture[1:, row:] //= random.choice(np.array([1, 2], np.uint8))  # green, half the time
        yield shot._replace(picture=picture, labels=())
