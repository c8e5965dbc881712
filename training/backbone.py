"""A MobileNetV4 trained on ImageNet, with channels and blocks removed to make it faster."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

DEFAULT_BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"

# The layers at high resolution cost the most, and hold the fewest weights.
STEM_CHANNELS = 16
STRIDE_8_CHANNELS = 64
# The blocks kept of the stages at strides 16 and 32, and the width inside each.
STRIDE_16_BLOCKS = {0: 160, 1: 160, 2: 160, 3: 160, 5: 256}
STRIDE_32_BLOCKS = {0: 384, 1: 384, 2: 384, 3: 320}


class Backbone(nn.Module):
    """Takes BGR from 0 to 255, and gives features at strides 8, 16 and 32."""

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        model = timm.create_model(name.removeprefix("timm/"), pretrained=pretrained)
        stages = model.blocks
        # The batch norm that follows absorbs the input's scale and mean.
        model.conv_stem.weight.data = model.conv_stem.weight.data.flip(1)
        _narrow([model.conv_stem], [model.bn1], stages[0][0].conv, STEM_CHANNELS)
        _narrow([stages[1][0].conv], [stages[1][0].bn1], stages[1][1].conv, STRIDE_8_CHANNELS)
        self.stages = nn.ModuleList(
            [
                nn.Sequential(model.conv_stem, model.bn1, stages[0], stages[1]),
                _narrow_stage(stages[2], STRIDE_16_BLOCKS),
                _narrow_stage(stages[3], STRIDE_32_BLOCKS),
            ]
        )
        self.channels = [stages[1][-1].conv.out_channels] + [
            stage[-1].pw_proj.conv.out_channels for stage in stages[2:4]
        ]

    def forward(self, pixels: Tensor) -> list[Tensor]:
        features = []
        for stage in self.stages:
            pixels = stage(pixels)
            features.append(pixels)
        return features


def _narrow_stage(stage: Any, widths: dict[int, int]) -> nn.Module:
    for index, width in widths.items():
        block = stage[index]
        inner = [part for part in (block.pw_exp, block.dw_mid) if hasattr(part, "conv")]
        _narrow([p.conv for p in inner], [p.bn for p in inner], block.pw_proj.conv, width)
    return nn.Sequential(*(stage[index] for index in widths))


@torch.no_grad()
def _narrow(convs: list[Any], norms: list[Any], reader: Any, count: int) -> None:
    """Keeps the `count` channels of `convs` that add the most to the output of `reader`."""
    scale, shift = norms[-1].weight.abs(), norms[-1].bias
    spread = (scale * torch.linspace(-2, 2, 17)[:, None] + shift).relu().std(0)
    weight = reader.weight.transpose(0, 1).flatten(1).norm(dim=1)
    kept = (spread * weight).topk(count).indices.sort().values
    for conv, norm in zip(convs, norms):
        conv.weight = nn.Parameter(conv.weight[kept])
        conv.out_channels = norm.num_features = count
        if conv.groups > 1:
            conv.groups = conv.in_channels = count
        norm.weight, norm.bias = nn.Parameter(norm.weight[kept]), nn.Parameter(norm.bias[kept])
        norm.running_mean, norm.running_var = norm.running_mean[kept], norm.running_var[kept]
    reader.weight = nn.Parameter(reader.weight[:, kept])
    reader.in_channels = count
