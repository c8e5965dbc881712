"""Tables of boxes. A row is left, top, right, bottom, label and state."""

import torch
from torch import Tensor

LABEL, STATE = 4, 5
# Training neither rewards nor punishes a detection on a doubtful box. A distractor is an object of
# another kind. It counts as background, and only shows where to cut a crop.
DISTRACTOR, UNUSED, DOUBTFUL, CERTAIN = -1, 0, 1, 2


def sides(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:4] - boxes[..., :2]).clamp(min=0)


def area(boxes: Tensor) -> Tensor:
    size = sides(boxes)
    return size[..., 0] * size[..., 1]


def intersection(a: Tensor, b: Tensor) -> Tensor:
    size = torch.minimum(a[..., 2:4], b[..., 2:4]) - torch.maximum(a[..., :2], b[..., :2])
    size = size.clamp(min=0)
    return size[..., 0] * size[..., 1]


def iou(a: Tensor, b: Tensor) -> Tensor:
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared + 1e-9)


def pairwise_iou(a: Tensor, b: Tensor) -> Tensor:
    return iou(a.unsqueeze(-2), b.unsqueeze(-3))


def take_rows(tables: Tensor, rows: Tensor) -> Tensor:
    """Picks `rows[i]` from `tables[i]`."""
    return tables.gather(1, rows[..., None].expand(-1, -1, tables.shape[-1]))
