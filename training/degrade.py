"""Makes photographs look like a cheap camera's frames. Pixels are planes of BGR from 0 to 1."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from .chance import Chance

BLOCK = 8


def degrade(pixels: Tensor) -> Tensor:
    """Applies each effect to its own random share of the batch, in place."""
    effects: list[tuple[Callable[[Tensor, Chance], Tensor], float]] = [
        (_cover, 0.12),
        (_recolour, 0.7),
        (_shade, 0.25),
        (_infrared, 0.18),
        (_smear, 0.07),
        (_soften, 0.16),
        (_darken, 0.14),
        (_grain, 0.15),
        (_compress, 0.3),
    ]
    for effect, share in effects:
        chosen = Chance(len(pixels)).subset(share)
        pixels[chosen] = effect(pixels[chosen], Chance(len(chosen))).clamp_(0, 1)
    return pixels


def _cover(pixels: Tensor, chance: Chance) -> Tensor:
    """Hides a small rectangle, as furniture does."""
    height, width = pixels.shape[2:]
    x = torch.arange(width) / width
    y = torch.arange(height)[:, None] / height
    across = (x - chance.uniform(0, 1, 1, 1, 1)).abs() < chance.uniform(0.03, 0.2, 1, 1, 1)
    down = (y - chance.uniform(0.3, 1, 1, 1, 1)).abs() < chance.uniform(0.03, 0.15, 1, 1, 1)
    colour = chance.uniform(0.1, 0.8, 1, 1, 1) + 0.2 * _field(pixels, chance, 3, 5)
    return torch.where(across & down, colour, pixels)


def _recolour(pixels: Tensor, chance: Chance) -> Tensor:
    pixels = torch.lerp(pixels.mean(1, keepdim=True), pixels, chance.uniform(0.3, 1.4, 1, 1, 1))
    gain = chance.log_uniform(0.6, 1.4, 1, 1, 1) * chance.log_uniform(0.87, 1.15, 3, 1, 1)
    haze = chance.uniform(-0.08, 0.14, 1, 1, 1)
    curved = pixels.clamp_(min=0) ** chance.log_uniform(0.7, 1.5, 1, 1, 1)
    return torch.addcmul(haze, curved, gain * (1 - haze))


def _shade(pixels: Tensor, chance: Chance) -> Tensor:
    return pixels * (0.8 * _field(pixels, chance, 1, 4)).exp()


def _infrared(pixels: Tensor, chance: Chance) -> Tensor:
    """Grey, with tones partly reordered: dark cloth is often bright in infrared."""
    mix = chance.uniform(0.05, 1, 3, 1, 1)
    grey = (pixels * (mix / mix.sum(1, keepdim=True))).sum(1, keepdim=True)
    wave = grey * chance.uniform(3, 9, 1, 1, 1) + chance.uniform(0, 2 * math.pi, 1, 1, 1)
    share = chance.uniform(-0.5, 0.7, 1, 1, 1).clamp(min=0)
    return torch.lerp(grey, 0.5 + 0.4 * wave.sin(), share).repeat(1, 3, 1, 1)


def _smear(pixels: Tensor, chance: Chance) -> Tensor:
    smeared = F.avg_pool2d(pixels, (1, 7), 1, (0, 3), count_include_pad=False)
    return torch.lerp(pixels, smeared, chance.uniform(0.5, 1, 1, 1, 1))


def _soften(pixels: Tensor, chance: Chance) -> Tensor:
    """As a small frame looks when it is enlarged."""
    half, third = (
        F.interpolate(F.avg_pool2d(pixels, n, ceil_mode=True), pixels.shape[2:], mode="bilinear")
        for n in (2, 3)
    )
    return torch.lerp(half, third, chance.uniform(-0.7, 1, 1, 1, 1).clamp(min=0))


def _darken(pixels: Tensor, chance: Chance) -> Tensor:
    """Few grey levels and much noise. Half have their contrast stretched again, as egret does."""
    curved = pixels ** chance.uniform(1, 1.6, 1, 1, 1)
    level = chance.log_uniform(0.03, 0.2, 1, 1, 1)
    light = (level / (curved.mean((1, 2, 3), keepdim=True) + 1e-3)).clamp(max=1)
    dark = curved * light + _noise(pixels) * chance.uniform(0, 0.01, 1, 1, 1)
    dark = (dark.clamp(min=0) * 255).round() / 255
    return torch.where(chance.happens(0.5, 1, 1, 1), dark / light, dark)


def _grain(pixels: Tensor, chance: Chance) -> Tensor:
    return pixels + torch.randn_like(pixels[:, :1]) * chance.uniform(0.005, 0.05, 1, 1, 1)


def _compress(pixels: Tensor, chance: Chance) -> Tensor:
    """Rounds the cosine transform of each block, as JPEG and H.264 do."""
    height, width = pixels.shape[2:]
    n = torch.arange(BLOCK)
    basis = ((2 * n + 1) * n[:, None] * math.pi / (2 * BLOCK)).cos()
    basis = basis / basis.norm(dim=1, keepdim=True)
    transform = torch.kron(basis, basis)
    steps = chance.log_uniform(0.01, 0.07, 1, 1, 1) * (1 + (n + n[:, None]).flatten() / 3)

    grey = pixels.mean(1, keepdim=True)
    blocks = F.pixel_unshuffle(grey, BLOCK).permute(0, 2, 3, 1).contiguous()
    blocks = ((blocks @ transform.T / steps).round() * steps) @ transform
    colour = F.interpolate(F.avg_pool2d(pixels - grey, 4), (height, width), mode="bilinear")
    return F.pixel_shuffle(blocks.permute(0, 3, 1, 2), BLOCK) + colour


def _field(pixels: Tensor, chance: Chance, planes: int, knots: int) -> Tensor:
    """Smooth random values from -1 to 1."""
    values = chance.uniform(-1, 1, planes, knots, knots)
    return F.interpolate(values, pixels.shape[2:], mode="bilinear")


def _noise(pixels: Tensor) -> Tensor:
    """Blotches, which is what a camera's noise reduction leaves."""
    return F.interpolate(torch.randn_like(pixels[..., ::2, ::2]), pixels.shape[2:], mode="bilinear")
