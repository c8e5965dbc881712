"""Cuts random crops like those that egret asks about, a batch at a time."""

import math
from typing import Any

import cv2
import torch
from torch import Tensor

from .boxes import CERTAIN, DISTRACTOR, DOUBTFUL, LABEL, STATE, UNUSED, area, sides, take_rows
from .chance import Chance
from .dataset import Dataset

# Crops are aimed at distractors too, or the network learns that anything prominent is a person.
AIMED_SHARE, DISTRACTOR_WEIGHT = 0.72, 0.6
SMALLEST_SUBJECT = 40
MIN_SCALE, MAX_SCALE = 0.28, 2.5
# A picture that is to shrink by more than this is halved first, against aliasing.
ALIASING_STEP = 1.9
# Below these a box is doubtful: its long and short sides in pixels, and the share that shows.
MIN_LONG_SIDE, MIN_SHORT_SIDE, MIN_VISIBLE = 16, 6, 0.28
# A turned box bounds a shape between a rectangle (1) and an ellipse (2).
ROUNDNESS = 1.5


def cut_crops(data: Dataset, count: int, height: int, width: int) -> tuple[Tensor, Tensor]:
    """Planes of BGR from 0 to 1, and their boxes in pixels, not yet clipped."""
    chance = Chance(count)
    chosen = data.draw(count)
    size, boxes = data.sizes[chosen], data.boxes[chosen]
    corners = boxes[..., :4] * size.repeat(1, 2)[:, None]
    frame = torch.stack([size.new_full((count,), width), size.new_full((count,), height)], 1)

    scale, centre = _aim(chance, corners, boxes[..., STATE], size, frame, max(height, width))
    forward, backward = _turn_and_stretch(chance, scale)
    centre = _keep_inside(chance, centre, size, frame, backward)

    pixels = torch.empty(count, height, width, 3, dtype=torch.uint8)
    _draw_backgrounds(pixels, data, chance)
    _draw(pixels, data, chosen, backward, centre, cv2.BORDER_TRANSPARENT)

    middle = (corners[..., :2] + corners[..., 2:]) / 2 - centre[:, None]
    middle = _apply(forward[:, None], middle) + frame[:, None] / 2
    half = _apply(forward[:, None].abs() ** ROUNDNESS, (sides(corners) / 2) ** ROUNDNESS)
    half = half ** (1 / ROUNDNESS)
    planes = pixels.permute(0, 3, 1, 2).contiguous() / 255
    return planes, torch.cat([middle - half, middle + half, boxes[..., LABEL:]], -1)


def clip_boxes(boxes: Tensor, limits: Tensor) -> Tensor:
    """Clips to each crop's width and height, and doubts what is left too small to recognise."""
    clipped = torch.minimum(boxes[..., :4].clamp(min=0), limits.repeat(1, 2)[:, None])
    size, visible = sides(clipped), area(clipped)
    # A subject that fills much of the crop is plain, however much of it is outside.
    whole = torch.minimum(area(boxes), 1.5 * limits[:, :1] * limits[:, 1:])
    faint = (size.amax(-1) < MIN_LONG_SIDE) | (size.amin(-1) < MIN_SHORT_SIDE)
    faint |= visible < MIN_VISIBLE * whole
    state = torch.where(faint, boxes[..., STATE].clamp(max=DOUBTFUL), boxes[..., STATE])
    state = state.masked_fill(visible <= 0, UNUSED)
    return torch.cat([clipped, boxes[..., LABEL:STATE], state[..., None]], -1)


def _aim(
    chance: Chance, corners: Tensor, state: Tensor, size: Tensor, frame: Tensor, longest: int
) -> tuple[Tensor, Tensor]:
    """The scale of each crop, and the point of the picture at its centre."""
    extent = sides(corners).amax(-1)
    usable = ((state == CERTAIN) + DISTRACTOR_WEIGHT * (state == DISTRACTOR)) * (extent >= 20)
    pick = (chance.uniform(0.1, 1, usable.shape[1]) * usable).argmax(1, keepdim=True)
    subject = take_rows(corners, pick)[:, 0]
    aimed = chance.happens(AIMED_SHARE) & usable.any(1)

    on_subject = chance.log_uniform(SMALLEST_SUBJECT, 1.25 * longest) / extent.gather(1, pick)[:, 0]
    anywhere = (frame / size).amin(1) * chance.log_uniform(0.75, 3)
    scale = torch.where(aimed, on_subject, anywhere).clamp(MIN_SCALE, MAX_SCALE)

    reach = torch.maximum(frame / scale[:, None], sides(subject))
    near = (subject[:, :2] + subject[:, 2:]) / 2 + chance.uniform(-0.4, 0.4, 2) * reach
    return scale, torch.where(aimed[:, None], near, chance.uniform(0.1, 0.9, 2) * size)


def _turn_and_stretch(chance: Chance, scale: Tensor) -> tuple[Tensor, Tensor]:
    """The matrices from picture to crop, and back. Turned people stand for those lying down."""
    degrees = chance.uniform(-5, 5)
    degrees = torch.where(chance.happens(0.12), chance.uniform(-35, 35), degrees)
    degrees = degrees + 90 * chance.happens(0.08) * chance.uniform(-1, 1).sign()
    degrees = torch.where(chance.happens(0.07), chance.uniform(-180, 180), degrees)
    cos, sin = (degrees * math.pi / 180).cos(), (degrees * math.pi / 180).sin()

    aspect = chance.log_uniform(0.75, 1.33)
    aspect = torch.where(chance.happens(0.1), chance.log_uniform(0.5, 1.8), aspect).sqrt()
    x = scale * aspect * (1 - 2 * chance.happens(0.5))
    y = scale / aspect
    forward = torch.stack([x * cos, -y * sin, x * sin, y * cos], 1).view(-1, 2, 2)
    backward = torch.stack([cos / x, sin / x, -sin / y, cos / y], 1).view(-1, 2, 2)
    return forward, backward


def _keep_inside(
    chance: Chance, centre: Tensor, size: Tensor, frame: Tensor, backward: Tensor
) -> Tensor:
    """Moves most crops so that they cover as much of the picture as they can."""
    slack = (size / 2 - _apply(backward.abs(), frame / 2)).abs()
    moved = size / 2 + (centre - size / 2).clamp(-slack, slack)
    return torch.where(chance.happens(0.85, 1), moved, centre)


def _draw_backgrounds(crops: Tensor, data: Dataset, chance: Chance) -> None:
    """Parts of pictures with nothing in them, to fill what the subject's picture does not."""
    chosen = data.draw(chance.count, empty=True)
    _, backward = _turn_and_stretch(chance, chance.log_uniform(0.7, 2))
    centre = chance.uniform(0.3, 0.7, 2) * data.sizes[chosen]
    _draw(crops, data, chosen, backward, centre, cv2.BORDER_REFLECT)


def _draw(
    crops: Tensor, data: Dataset, chosen: Tensor, backward: Tensor, centre: Tensor, border: int
) -> None:
    """Warps each chosen picture into its crop. OpenCV puts a pixel's centre at whole numbers."""
    size = crops.shape[2], crops.shape[1]
    origin = centre - 0.5 - _apply(backward, (torch.tensor(size) - 1) / 2)
    matrices = torch.cat([backward, origin[..., None]], 2).double().numpy()
    steps = backward.det().abs().sqrt().tolist()
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for crop, number, matrix, step in zip(crops.numpy(), chosen.tolist(), matrices, steps):
        picture: Any = data.pixels[number]
        if step > ALIASING_STEP:
            picture, matrix = cv2.pyrDown(picture), matrix / 2
        cv2.warpAffine(picture, matrix, size, crop, flags, border)


def _apply(matrices: Tensor, points: Tensor) -> Tensor:
    return (matrices * points[..., None, :]).sum(-1)
