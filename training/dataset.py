"""Every training picture with its boxes. The pictures are decoded once, into a mapped file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, DISTRACTOR, LABEL, STATE, UNUSED, area, pairwise_iou
from .checkpoint import save
from .folders import InputError, find_pictures, read_picture, read_published_boxes, resize

MAX_SIDE = 448
MAX_BOXES = 40
# A published box replaces the detector's boxes that overlap it by this much.
REPLACED_IOU = 0.4


@dataclass(frozen=True)
class Dataset:
    pixels: list[Any]  # arrays of BGR rows
    sizes: Tensor  # width and height
    boxes: Tensor  # MAX_BOXES a picture, as fractions of its sides
    weights: Tensor  # cumulative
    empty_weights: Tensor  # the same, over the pictures without a box

    def draw(self, count: int, empty: bool = False) -> Tensor:
        """Random picture numbers."""
        weights = self.empty_weights if empty else self.weights
        points = torch.rand(count) * weights[-1]
        return torch.searchsorted(weights, points).clamp(max=len(weights) - 1)


def load_dataset(root: Path, labels: dict[str, Any], cache: Path) -> Dataset:
    sets = tomllib.loads(Path(__file__).with_name("sets.toml").read_text())
    paths = find_pictures(root)
    tables, set_weights = [], []
    for path in paths:
        name = path.relative_to(root)
        options = sets.get(name.parts[0], {})
        detected = torch.tensor(labels[str(name)]).reshape(-1, 6)
        for absent in options.get("absent", ()):
            detected[detected[:, LABEL] == LABELS.index(absent), STATE] = DISTRACTOR
        tables.append(box_table(read_published_boxes(path), detected))
        set_weights.append(float(options.get("weight", 1)))
    boxes, weights = torch.stack(tables), torch.tensor(set_weights)

    empty = (boxes[..., STATE] <= UNUSED).all(1)
    if not empty.any():
        raise InputError(f"{root}: add some pictures that show none of {', '.join(LABELS)}")
    certain = boxes[boxes[..., STATE] == CERTAIN][:, LABEL].long().bincount(minlength=len(LABELS))
    print(f"{len(paths)} pictures, {empty.sum()} empty;", dict(zip(LABELS, certain.tolist())))

    pixels = _map_pictures(paths, cache)
    sizes = torch.tensor([picture.shape[1::-1] for picture in pixels]).float()
    return Dataset(pixels, sizes, boxes, weights.cumsum(0), (weights * empty).cumsum(0))


def box_table(published: Tensor, detected: Tensor) -> Tensor:
    """MAX_BOXES rows, the largest first and distractors last."""
    rows = detected
    if len(published):
        replaced = (pairwise_iou(detected, published) > REPLACED_IOU).any(1)
        rows = torch.cat([published, detected[~replaced]])
    rank = area(rows) - (rows[:, STATE] == DISTRACTOR).float()
    rows = rows[rank.argsort(descending=True)[:MAX_BOXES]]
    return torch.cat([rows, torch.zeros(MAX_BOXES - len(rows), 6)])


def _map_pictures(paths: list[Path], cache: Path) -> list[Any]:
    """Appends to `cache` the pictures that it lacks. A file beside it says where each lies."""
    index = cache.with_suffix(".pt")
    places = torch.load(index) if index.exists() else {}
    with cache.open("ab") as file:
        for path in paths:
            if str(path) not in places:
                picture = read_picture(path)
                scale = min(MAX_SIDE / max(picture.shape), 1)
                picture = resize(picture, *(max(round(n * scale), 1) for n in picture.shape[:2]))
                places[str(path)] = tuple(picture.shape), file.tell()
                file.write(picture.numpy())
    save(places, index)
    mapped = numpy.memmap(cache, mode="r")
    found = (places[str(path)] for path in paths)
    return [numpy.ndarray(shape, numpy.uint8, mapped, offset) for shape, offset in found]
