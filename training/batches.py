"""Assembles crops into the batches that the network is trained on."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import PAD_VALUE
from .boxes import STATE, area, take_rows
from .chance import Chance
from .crops import clip_boxes, cut_crops
from .dataset import Dataset
from .degrade import degrade

MAX_BOXES = 32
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


def make_batch(data: Dataset, shape: Shape, batch_pixels: int) -> tuple[Tensor, Tensor]:
    """Network inputs of about `batch_pixels` in all, and their boxes."""
    count = max(2, batch_pixels // (shape.height * shape.width))
    height, width = shape.height, shape.width // shape.crops_across
    pixels, boxes = cut_crops(data, count * shape.crops_across, height, width)
    pixels, limits = _pad(degrade(pixels) * 255)
    boxes = clip_boxes(boxes, limits)

    parts = boxes.chunk(shape.crops_across)
    for index, part in enumerate(parts):
        part[..., 0:4:2] += index * width
    pixels, boxes = torch.cat(pixels.chunk(shape.crops_across), 3), torch.cat(parts, 1)
    kept = (area(boxes) * boxes[..., STATE]).topk(MAX_BOXES).indices
    return pixels.contiguous(memory_format=torch.channels_last), take_rows(boxes, kept)


def _pad(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Covers the right and bottom edges as rounding up to 32 does, and gives the sizes left."""
    count, _, height, width = pixels.shape
    chance = Chance(count, pixels.device)
    margin = chance.uniform(0, 32, 2).floor() * chance.happens(PADDED_SHARE, 2)
    limits = torch.stack([width - margin[:, 0], height - margin[:, 1]], 1)
    right = torch.arange(width, device=pixels.device) >= limits[:, 0, None, None, None]
    below = torch.arange(height, device=pixels.device)[:, None] >= limits[:, 1, None, None, None]
    return pixels.masked_fill_(right | below, PAD_VALUE), limits
