"""Synthetic clips from labelled footage. A clip is an iterable of frames, made as they are played.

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

Image = NDArray[np.uint8]  # planes Y, U and V, all of full size, in video range

BLACK, WHITE, NO_COLOUR = 16, 235, 128
BACKGROUND_SAMPLES = 40


class ClipFrame(NamedTuple):
    image: Image
    labels: Sequence[Label]  # their frame numbers mean nothing
    seconds: float  # until the next frame
    part: str = ""  # neighbours that share a name are scored together


Clip = Iterable[ClipFrame]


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
    frames: list[ClipFrame]

    @classmethod
    def read(cls, video: Path, labels: list[Label]) -> "Footage":
        """Holds every frame in memory, at three bytes a pixel."""
        width, height, rate = probe(video)
        raw = ["-sws_flags", "neighbor", "-pix_fmt", "yuv444p", "-f", "rawvideo", "-"]
        data = subprocess.check_output([*FFMPEG, "-i", str(video), "-fps_mode", "vfr", *raw])
        images = np.frombuffer(data, np.uint8).reshape(-1, 3, height, width)
        of_frame: list[list[Label]] = [[] for _ in images]
        for label in labels:
            of_frame[label.frame - 1].append(label)
        return cls([ClipFrame(*pair, float(1 / rate)) for pair in zip(images, of_frame)])

    @property
    def period(self) -> float:
        return self.frames[0].seconds

    @cached_property
    def background(self) -> Image:
        """The median of each pixel, over the frames in which no label covers it, if any."""
        samples = self.frames[:: math.ceil(len(self.frames) / BACKGROUND_SAMPLES)]
        images = np.stack([frame.image for frame in samples])
        covered = np.zeros(images.shape, bool)
        for mask, frame in zip(covered, samples):
            for label in frame.labels:
                rows, columns = region(label)
                mask[:, rows, columns] = True
        covered &= ~covered.all(axis=0)
        ranked = np.sort(np.where(covered, np.uint8(255), images), axis=0)
        median: Image = np.take_along_axis(ranked, (~covered).sum(axis=0)[None] // 2, axis=0)[0]
        return median

    def empty(self, seconds: float, period: float = 0) -> Clip:
        return held(ClipFrame(self.background, (), period or self.period), seconds)


def held(frame: ClipFrame, seconds: float) -> Clip:
    return repeat(frame, round(seconds / frame.seconds))


def scored(part: str, clip: Clip) -> Clip:
    return (frame._replace(part=part) for frame in clip)


def relit(clip: Clip, light: Light) -> Iterator[ClipFrame]:
    levels = np.arange(256)
    brightness = np.clip((levels - BLACK) / (WHITE - BLACK), 0, 1) ** light.gamma * light.gain
    luma = BLACK + (WHITE - BLACK) * np.minimum(brightness, 1)
    chroma = NO_COLOUR + (levels - NO_COLOUR) * light.gain * light.colour
    tables = [np.clip(t.round(), 0, 255).astype(np.uint8).tobytes() for t in (luma, chroma, chroma)]

    source = image = np.empty(0, np.uint8)
    for frame in clip:
        if frame.image is not source:  # a held frame is relit once
            source = frame.image
            planes = (plane.tobytes().translate(table) for plane, table in zip(source, tables))
            image = np.frombuffer(b"".join(planes), np.uint8).reshape(source.shape)
        yield frame._replace(image=image)


def viewed(frame: ClipFrame, across: float, down: float) -> ClipFrame:
    """Through a window of 7/8 the size, which 0 puts at one edge and 1 at the other.

    Someone with less than three quarters inside is to be ignored.
    """
    _, full_height, full_width = frame.image.shape
    width, height = full_width * 7 // 64 * 8, full_height * 7 // 64 * 8
    left, top = round(across * (full_width - width)), round(down * (full_height - height))
    image = frame.image[:, top : top + height, left : left + width]
    labels = []
    for label in frame.labels:
        label = label._replace(x=label.x - left, y=label.y - top)
        rows, columns = region(label)
        inside = image[0, rows, columns].size >= 0.75 * label.w * label.h
        labels.append(label if inside else label._replace(confidence=0))
    return frame._replace(image=image, labels=labels)


def corrupted(clip: Clip) -> Iterator[ClipFrame]:
    """As after lost packets: blocks turn up in wrong places, and one row smears to the bottom."""
    random, block = np.random.default_rng(1), 32
    for frame in clip:
        image = frame.image.copy()
        _, height, width = image.shape
        corners = (height - block, width - block) * 2
        for y, x, from_y, from_x in random.integers(corners, size=(image[0].size // 8192, 4)):
            stray = frame.image[:, from_y : from_y + block, from_x : from_x + block]
            image[:, y : y + block, x : x + block] = stray
        row = random.integers(height // 4, height)
        image[:, row:] = image[:, row, None]
        image[1:, row:] //= random.choice(np.array([1, 2], np.uint8))  # green, half the time
        yield frame._replace(image=image, labels=())
