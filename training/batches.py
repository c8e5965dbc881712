"""Assembles crops into the batches that the network is trained on."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from . import PAD_VALUE
from .chance import Chance
from .crops import clip_boxes, cut_crops
from .dataset import Dataset
from .degrade import degrade

BATCH_PIXELS = 1_000_000
PADDED_SHARE = 0.5


class Shape(NamedTuple):
    height: int
    width: int
    crops_across: int = 1


# Steps take these in turn. A network trained at one size misjudges boxes at the others.
SHAPES = (
    Shape(160, 128),
    Shape(224, 224),
    Shape(128, 96),
    Shape(160, 192),
    Shape(256, 192),
    Shape(320, 416, 2),
    Shape(192, 160),
    Shape(256, 352),
)


class Batches(IterableDataset):
    """An endless series, for a loader's worker processes."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        cv2.setNumThreads(0)
        return (make_batch(self.data, shape) for shape in itertools.cycle(SHAPES))


def make_batch(data: Dataset, shape: Shape) -> tuple[Tensor, Tensor]:
    """Rows of BGR bytes, about BATCH_PIXELS in all, and their boxes."""
    count = BATCH_PIXELS // (shape.height * shape.width)
    height, width = shape.height, shape.width // shape.crops_across
    pixels, boxes = cut_crops(data, count * shape.crops_across, height, width)
    pixels, limits = _pad(degrade(pixels).mul_(255).add_(0.5).byte())
    boxes = clip_boxes(boxes, limits)

    parts = boxes.chunk(shape.crops_across)
    for index, part in enumerate(parts):
        part[..., 0:4:2] += index * width
    pixels, boxes = torch.cat(pixels.chunk(shape.crops_across), 3), torch.cat(parts, 1)
    return pixels.permute(0, 2, 3, 1).contiguous(), boxes


def _pad(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Covers the right and bottom edges as rounding up to 32 does, and gives the sizes left."""
    count, _, height, width = pixels.shape
    chance = Chance(count)
    margin = chance.uniform(0, 32, 2).floor() * chance.happens(PADDED_SHARE, 2)
    limits = torch.stack([width - margin[:, 0], height - margin[:, 1]], 1)
    right = torch.arange(width) >= limits[:, 0, None, None, None]
    below = torch.arange(height)[:, None] >= limits[:, 1, None, None, None]
    return pixels.masked_fill_(right | below, PAD_VALUE), limits
