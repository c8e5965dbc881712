"""Random numbers, one a crop. Nothing here waits for the device, so a CUDA graph can hold it."""

import math

import torch
from torch import Tensor


class Chance:
    def __init__(self, count: int, device: torch.device) -> None:
        self.count = count
        self.device = device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).uniform_(low, high)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), *shape).exp()

    def happens(self, probability: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability

    def subset(self, share: float) -> Tensor:
        return self.uniform(0, 1).argsort()[: math.ceil(self.count * share)]
