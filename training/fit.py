"""The training loop. Its schedule follows the clock, so a run takes as long as it is told to."""

import copy
import math
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from .batches import Batches
from .checkpoint import save
from .dataset import Dataset
from .loss import detection_losses
from .network import Network, cells

# A higher rate would undo what the backbone learned from ImageNet.
LEARNING_RATE, BACKBONE_LEARNING_RATE = 1.2e-3, 4.5e-4
WEIGHT_DECAY = 0.04
WARM_UP_SHARE = 0.01
MAX_GRADIENT = 5.0
# The share of the averaged weights that each step replaces.
AVERAGE_RATE = 1e-3
SECONDS_PER_SAVE = 60


class Trainer:
    """Owns the network, the running average of its weights, and the optimiser."""

    def __init__(self, network: Network, device: torch.device, bfloat16: bool) -> None:
        self.device = device
        self.bfloat16 = bfloat16
        self.network = network.to(device, memory_format=torch.channels_last).train()
        self.average = copy.deepcopy(self.network)
        self.floats = _floats(self.average), _floats(self.network)
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {
                "params": [w for w in part.parameters() if (w.ndim > 1) == decays],
                "weight_decay": WEIGHT_DECAY * decays,
                "peak": BACKBONE_LEARNING_RATE if part is network.backbone else LEARNING_RATE,
            }
            for part in network.children()
            for decays in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self.seconds = 0.0
        self.steps = 0

    def run(self, data: Dataset, workers: int, seconds: float, checkpoint: Path) -> None:
        """Trains until `seconds` have been spent, counting those of earlier runs."""
        if checkpoint.exists():
            self._restore(checkpoint)
        batches = iter(DataLoader(Batches(data), batch_size=None, num_workers=workers))
        began = time.monotonic() - self.seconds
        while self.seconds < seconds:
            losses = []
            until = min(self.seconds + SECONDS_PER_SAVE, seconds)
            while self.seconds < until:
                pixels, boxes = next(batches)
                losses.append(self._step(pixels, boxes, self.seconds / seconds))
                self.seconds = time.monotonic() - began
            self._report(torch.stack(losses).mean(0))
            self._save(checkpoint)

    def _step(self, pixels: Tensor, boxes: Tensor, progress: float) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            rows = self.network(pixels.to(self.device).permute(0, 3, 1, 2).float())
        grid = cells(pixels.shape[1], pixels.shape[2], self.device)
        losses = detection_losses(rows.float(), boxes.to(self.device), grid)

        self.optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * _schedule(progress)
        self.optimiser.step()
        self.steps += 1
        torch._foreach_lerp_(*self.floats, max(AVERAGE_RATE, 1 / self.steps))
        return losses.detach()

    def _report(self, losses: Tensor) -> None:
        found, box, label = losses.tolist()
        if not math.isfinite(found + box + label):
            raise FloatingPointError("training diverged; the last checkpoint is unchanged")
        text = f"objectness {found:.3f}, box {box:.3f}, class {label:.3f}"
        print(f"{self.seconds:.0f} s, step {self.steps}: {text}", flush=True)

    def _save(self, path: Path) -> None:
        state = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "seconds": self.seconds,
            "steps": self.steps,
        }
        save(state, path)

    def _restore(self, path: Path) -> None:
        state = torch.load(path, self.device)
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.seconds, self.steps = state["seconds"], state["steps"]


def _floats(network: Network) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


def _schedule(progress: float) -> float:
    return min(progress / WARM_UP_SHARE, 1) * (0.005 + 0.995 * (1 - progress))
