"""A MobileNetV4 trained on ImageNet, less its classifier."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

DEFAULT_BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


class Backbone(nn.Module):
    """Takes BGR from 0 to 255, and gives features at strides 8, 16 and 32.

    What a CPU trains slowest is frozen: the layers up to stride 4, and the depthwise kernels for
    whose gradient oneDNN has no fast code.
    """

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        model = timm.create_model(name.removeprefix("timm/"), pretrained=pretrained).eval()
        _absorb_normalisation(model)
        layers = [(model.conv_stem, model.bn1)] + [(b.conv, b.bn1) for b in model.blocks[0]]
        self.stem = nn.Sequential(
            *(nn.Sequential(fuse_conv_bn_eval(*layer), nn.ReLU(inplace=True)) for layer in layers)
        ).requires_grad_(False)
        self.stages = model.blocks[1:4].train()
        for part in list(self.stages.modules()):
            conv = getattr(part, "conv", None)
            if conv and conv.groups > 1:
                conv.requires_grad_(conv.kernel_size == (3, 3) and conv.stride == (1, 1))
                part.conv = conv if conv.stride == (1, 1) else _InFloat32(conv)
        self.channels = [stage["num_chs"] for stage in model.feature_info[2:4]]
        self.channels.append(self.stages[-1][-1].pw_proj.conv.out_channels)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        features = [self.stem(pixels)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


class _InFloat32(nn.Sequential):
    """In bfloat16, the gradient through a strided depthwise layer is many times slower."""

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return self[0](features.float()).to(features.dtype)


@torch.no_grad()
def _absorb_normalisation(model: Any) -> None:
    """Makes the first layer take BGR from 0 to 255 in place of normalised RGB."""
    mean, deviation = (
        255 * torch.tensor(model.pretrained_cfg[key])[:, None, None] for key in ("mean", "std")
    )
    weight = model.conv_stem.weight / deviation
    model.bn1.running_mean += (weight * mean).sum((1, 2, 3))
    model.conv_stem.weight.copy_(weight.flip(1))
