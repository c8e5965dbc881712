"""Every training picture with its boxes, decoded once into the device's memory."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, STATE, UNUSED, area, pairwise_iou
from .folders import InputError, find_pictures, read_picture, read_published_boxes, resize

SIDE = 256
MAX_BOXES = 40
# A published box replaces the detector's boxes that overlap it by this much.
REPLACED_IOU = 0.4


@dataclass(frozen=True)
class Dataset:
    pixels: Tensor  # BGR rows, each picture stretched to SIDE by SIDE
    sizes: Tensor  # width and height in the true proportion, at most SIDE
    boxes: Tensor  # MAX_BOXES a picture, as fractions of its sides
    weights: Tensor  # cumulative
    empty_weights: Tensor  # the same, over the pictures without a box

    def draw(self, count: int, empty: bool = False) -> Tensor:
        """Random picture numbers."""
        weights = self.empty_weights if empty else self.weights
        points = torch.rand(count, device=weights.device) * weights[-1]
        return torch.searchsorted(weights, points).clamp(max=len(weights) - 1)


def load_dataset(root: Path, labels: dict[str, Any], device: torch.device) -> Dataset:
    sets = tomllib.loads(Path(__file__).with_name("sets.toml").read_text())
    paths = find_pictures(root)
    pixels = torch.empty(len(paths), SIDE, SIDE, 3, dtype=torch.uint8, device=device)

    def load(index: int) -> tuple[int, int]:
        picture = read_picture(paths[index])
        pixels[index] = resize(picture, SIDE, SIDE)
        return picture.shape[1], picture.shape[0]

    with ThreadPoolExecutor(8) as pool:
        sizes = torch.tensor(list(pool.map(load, range(len(paths))))).float()
    sizes *= (SIDE / sizes.amax(1, keepdim=True)).clamp(max=1)

    tables, set_weights = [], []
    for path in paths:
        name = path.relative_to(root)
        options = sets.get(name.parts[0], {})
        absent = options.get("absent", ())
        detected = [row for row in labels[str(name)] if LABELS[int(row[4])] not in absent]
        tables.append(box_table(read_published_boxes(path), torch.tensor(detected).reshape(-1, 6)))
        set_weights.append(float(options.get("weight", 1)))
    boxes, weights = torch.stack(tables), torch.tensor(set_weights)

    empty = (boxes[..., STATE] == UNUSED).all(1)
    if not empty.any():
        raise InputError(f"{root}: add some pictures that show none of {', '.join(LABELS)}")
    certain = boxes[boxes[..., STATE] == CERTAIN][:, 4].long().bincount(minlength=len(LABELS))
    print(f"{len(paths)} pictures, {empty.sum()} empty;", dict(zip(LABELS, certain.tolist())))
    rest = sizes, boxes, weights.cumsum(0), (weights * empty).cumsum(0)
    return Dataset(pixels, *(tensor.to(device) for tensor in rest))


def box_table(published: Tensor, detected: Tensor) -> Tensor:
    """MAX_BOXES rows, the largest first."""
    rows = detected
    if len(published):
        replaced = (pairwise_iou(detected, published) > REPLACED_IOU).any(1)
        rows = torch.cat([published, detected[~replaced]])
    rows = rows[area(rows).argsort(descending=True)[:MAX_BOXES]]
    return torch.cat([rows, torch.zeros(MAX_BOXES - len(rows), 6)])
