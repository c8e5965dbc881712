"""Task-aligned assignment (Feng and others, 2021), with a quality focal loss and GIoU."""

import torch
import torch.nn.functional as F
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, DOUBTFUL, LABEL, STATE, area, intersection, iou, pairwise_iou, take_rows
from .network import OBJECTNESS, decode_boxes

CELLS_PER_BOX = 8
SCORE_POWER, IOU_POWER = 0.5, 6
OBJECT_WEIGHT, BOX_WEIGHT, CLASS_WEIGHT = 2.0, 2.0, 0.7


def detection_losses(rows: Tensor, boxes: Tensor, grid: Tensor) -> Tensor:
    """The losses of objectness, boxes and classes."""
    predicted = decode_boxes(rows, grid)
    objectness, classes = rows[..., OBJECTNESS], rows[..., OBJECTNESS + 1 :]
    target, quality, counted = assign(predicted.detach(), objectness.detach(), boxes, grid)

    error = F.binary_cross_entropy_with_logits(objectness, quality, reduction="none")
    object_loss = (error * (objectness.sigmoid() - quality).square() * counted).sum()
    box_loss = ((1 - _generalised_iou(predicted, target)) * quality).sum()
    wanted = (target[..., LABEL, None] == torch.arange(len(LABELS), device=rows.device)).float()
    error = F.binary_cross_entropy_with_logits(classes, wanted, reduction="none")
    class_loss = (error.sum(-1) * quality).sum()
    losses = [OBJECT_WEIGHT * object_loss, BOX_WEIGHT * box_loss, CLASS_WEIGHT * class_loss]
    return torch.stack(losses) / quality.sum().clamp(min=1)


def assign(
    predicted: Tensor, objectness: Tensor, boxes: Tensor, grid: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell: its box, the objectness that it should give, and whether that counts."""
    x, y = ((grid[:, :2] + 0.5) * grid[:, 2:]).unbind(1)
    left, top, right, bottom = boxes[..., :4, None].unbind(2)
    within = (x > left) & (x < right) & (y > top) & (y < bottom)
    candidate = within & (boxes[..., STATE, None] == CERTAIN)

    overlap = pairwise_iou(boxes, predicted) * candidate
    alignment = objectness.sigmoid()[:, None] ** SCORE_POWER * overlap**IOU_POWER
    threshold = alignment.topk(CELLS_PER_BOX).values[..., -1:]
    chosen = (alignment >= threshold) & (alignment > 0)
    # A cell that two boxes chose goes to the one that it fits better.
    owner = (overlap * chosen).argmax(1)
    chosen &= owner[:, None] == torch.arange(boxes.shape[1], device=boxes.device)[:, None]

    alignment = alignment * chosen
    best_overlap = (overlap * chosen).amax(2, keepdim=True)
    quality = (alignment * (best_overlap / (alignment.amax(2, keepdim=True) + 1e-30))).amax(1)

    doubtful = (within & (boxes[..., STATE, None] == DOUBTFUL)).any(1)
    counted = ~doubtful | (quality > 0) | (overlap.amax(1) > 0.4)
    return take_rows(boxes, owner), quality, counted


def _generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    corners = torch.minimum(a[..., :2], b[..., :2]), torch.maximum(a[..., 2:4], b[..., 2:4])
    hull = area(torch.cat(corners, -1)) + 1e-6
    union = area(a) + area(b) - intersection(a, b)
    return iou(a, b) - (hull - union) / hull
