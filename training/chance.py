"""Random numbers, one a crop."""

import math

import torch
from torch import Tensor


class Chance:
    def __init__(self, count: int) -> None:
        self.count = count

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape).uniform_(low, high)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), *shape).exp()

    def happens(self, probability: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability

    def subset(self, share: float) -> Tensor:
        return self.uniform(0, 1).argsort()[: math.ceil(self.count * share)]
