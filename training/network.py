"""The detector: a backbone, a top-down pyramid, and a head at each stride."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from . import LABELS, STRIDES
from .backbone import Backbone

# Few subjects are small enough to need stride 8, where a channel costs the most.
FINE_CHANNELS = 48
CHANNELS = 80
OBJECTNESS = 4
ROW_SIZE = 5 + len(LABELS)


class Network(nn.Module):
    """Gives a row a cell in YOLOX's order: x, y, log w, log h, then the scores as logits."""

    def __init__(self, backbone: str, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(backbone, pretrained)
        fine, middle, coarse = self.backbone.channels
        self.coarse = nn.Sequential(_conv(coarse, CHANNELS, 1), _conv(CHANNELS, CHANNELS, 3))
        self.middle_in = _conv(middle, CHANNELS, 1)
        self.middle = _conv(CHANNELS, CHANNELS, 3)
        self.middle_down = _conv(CHANNELS, FINE_CHANNELS, 1)
        self.fine_in = _conv(fine, FINE_CHANNELS, 1)
        self.heads = nn.ModuleList([_head(FINE_CHANNELS), _head(CHANNELS), _head(CHANNELS)])

    def forward(self, pixels: Tensor) -> Tensor:
        fine, middle, coarse = self.backbone(pixels)
        coarse = self.coarse(coarse)
        middle = self.middle(self.middle_in(middle) + _double(coarse))
        fine = self.fine_in(fine) + _double(self.middle_down(middle))
        levels = [head(level) for head, level in zip(self.heads, (fine, middle, coarse))]
        return torch.cat([level.flatten(2) for level in levels], 2).transpose(1, 2)


def cells(height: int, width: int, device: torch.device) -> Tensor:
    """The column, row and stride of each row of the output."""
    levels = []
    for stride in STRIDES:
        columns = width // stride
        index = torch.arange(height // stride * columns, device=device)
        levels.append(torch.stack([index % columns, index // columns, index * 0 + stride], 1))
    return torch.cat(levels).float()


def decode_boxes(rows: Tensor, grid: Tensor) -> Tensor:
    """Left, top, right and bottom, in pixels."""
    centre = (rows[..., :2] + grid[:, :2]) * grid[:, 2:]
    half = rows[..., 2:4].clamp(max=6).exp() * grid[:, 2:] / 2
    return torch.cat([centre - half, centre + half], -1)


def _conv(inputs: int, outputs: int, size: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _head(channels: int) -> nn.Module:
    output = nn.Conv2d(channels, ROW_SIZE, 1)
    nn.init.normal_(output.weight, std=0.01)
    # At first each cell holds a box four strides wide, and almost surely nothing.
    start = [0.5, 0.5, math.log(4), math.log(4), -4.6] + [0.0] * len(LABELS)
    output.bias = nn.Parameter(torch.tensor(start))
    return nn.Sequential(_conv(channels, channels, 3), output)


def _double(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)
