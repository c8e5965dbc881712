"""Reads folders of pictures, and the boxes that were published with them."""

from pathlib import Path

import cv2
import torch
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}


class InputError(Exception):
    """A file that cannot be used. The message names it."""


def find_pictures(root: Path) -> list[Path]:
    paths = sorted(path for path in root.rglob("*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise InputError(f"{root}: no pictures in this folder")
    return paths


def read_picture(path: Path) -> Tensor:
    """Rows of BGR pixels."""
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if pixels is None:
        raise InputError(f"{path}: cannot be decoded; remove it")
    return torch.from_numpy(pixels)


def resize(pixels: Tensor, height: int, width: int) -> Tensor:
    method = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_LINEAR
    return torch.from_numpy(cv2.resize(pixels.numpy(), (width, height), interpolation=method))


def read_published_boxes(picture: Path) -> Tensor:
    """The boxes in the YOLO text file beside a picture, as fractions of its sides."""
    path = picture.with_suffix(".txt")
    rows = []
    for line in path.read_text().splitlines() if path.exists() else []:
        try:
            label, x, y, width, height = map(float, line.split())
        except ValueError:
            raise InputError(f"{path}: expected 'label x y width height', not {line!r}") from None
        if label not in range(len(LABELS)):
            raise InputError(f"{path}: a label must be from 0 to {len(LABELS) - 1}")
        rows.append([x - width / 2, y - height / 2, x + width / 2, y + height / 2, label, CERTAIN])
    return torch.tensor(rows).reshape(-1, 6)
