"""Task-aligned assignment (Feng and others, 2021), with cross-entropy and GIoU."""

import torch
import torch.nn.functional as F
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, DOUBTFUL, LABEL, STATE, UNUSED, area, intersection, iou
from .network import OBJECTNESS, decode_boxes

CELLS_PER_BOX = 8
SCORE_POWER, IOU_POWER = 0.75, 6
# Cells near a box's centre are chosen first, so that a short training settles on the same ones.
CENTRE_PRIOR = 3
# Softens the fall in wanted objectness from a box's best cell to its others.
QUALITY_POWER = 0.33
OBJECT_WEIGHT, BOX_WEIGHT, CLASS_WEIGHT = 0.7, 2.5, 0.7


def detection_losses(rows: Tensor, boxes: Tensor, grid: Tensor) -> Tensor:
    """The losses of objectness, boxes and classes."""
    predicted = decode_boxes(rows, grid)
    objectness, classes = rows[..., OBJECTNESS], rows[..., OBJECTNESS + 1 :]
    target, quality, counted = assign(predicted.detach(), objectness.detach(), boxes, grid)

    error = F.binary_cross_entropy_with_logits(objectness, quality, reduction="none")
    object_loss = (error * counted).sum()

    positive = (quality > 0).nonzero(as_tuple=True)
    target, weight = target[positive], quality[positive]
    box_loss = ((1 - _generalised_iou(predicted[positive], target)) * weight).sum()
    wanted = F.one_hot(target[:, LABEL].long(), len(LABELS)).float()
    error = F.binary_cross_entropy_with_logits(classes[positive], wanted, reduction="none")
    class_loss = (error.sum(-1) * weight).sum()
    losses = [OBJECT_WEIGHT * object_loss, BOX_WEIGHT * box_loss, CLASS_WEIGHT * class_loss]
    return torch.stack(losses) / weight.sum().clamp(min=1)


def assign(
    predicted: Tensor, objectness: Tensor, boxes: Tensor, grid: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell: its box, the objectness that it should give, and whether that counts."""
    crop, row = (boxes[..., STATE] > UNUSED).nonzero(as_tuple=True)
    boxes = boxes[crop, row]

    def most_in_crop(values: Tensor) -> Tensor:
        """From a value for each box and cell to one for each crop and cell."""
        index = crop[:, None].expand_as(values)
        return torch.zeros_like(objectness).scatter_reduce(0, index, values.float(), "amax")

    x, y = ((grid[:, :2] + 0.5) * grid[:, 2:]).unbind(1)
    left, top, right, bottom, _, state = boxes[..., None].unbind(1)
    within = (x > left) & (x < right) & (y > top) & (y < bottom)
    overlap = iou(boxes[:, None], predicted[crop]) * (within & (state == CERTAIN))
    alignment = objectness.sigmoid()[crop] ** SCORE_POWER * overlap**IOU_POWER
    across, down = (2 * x - left - right) / (right - left), (2 * y - top - bottom) / (bottom - top)
    rank = alignment * (-CENTRE_PRIOR * (across.square() + down.square())).exp()
    chosen = (rank >= rank.topk(CELLS_PER_BOX).values[:, -1:]) & (rank > 0)
    # A cell that two boxes chose goes to the one that it fits better.
    chosen &= overlap == most_in_crop(overlap * chosen)[crop]

    alignment = (alignment * chosen) ** QUALITY_POWER
    best_overlap = (overlap * chosen).amax(1, keepdim=True)
    quality = most_in_crop(alignment * (best_overlap / (alignment.amax(1, keepdim=True) + 1e-30)))

    target = boxes.new_zeros(*objectness.shape, boxes.shape[1])
    owner, cell = chosen.nonzero(as_tuple=True)
    target[crop[owner], cell] = boxes[owner]
    doubtful = most_in_crop(within & (state == DOUBTFUL)) > 0
    return target, quality, ~doubtful | (quality > 0) | (most_in_crop(overlap) > 0.4)


def _generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    corners = torch.minimum(a[..., :2], b[..., :2]), torch.maximum(a[..., 2:4], b[..., 2:4])
    hull = area(torch.cat(corners, -1)) + 1e-6
    union = area(a) + area(b) - intersection(a, b)
    return iou(a, b) - (hull - union) / hull
