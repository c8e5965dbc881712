"""The training loop. Its schedule follows the clock, so a run takes as long as it is told to."""

import copy
import functools
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .batches import SHAPES, Shape, make_batch
from .checkpoint import save
from .dataset import Dataset
from .loss import detection_losses
from .network import Network, cells

GPU_BATCH_PIXELS, GPU_LEARNING_RATE = 6_000_000, 2e-3
CPU_BATCH_PIXELS, CPU_LEARNING_RATE = 1_000_000, 8e-4
WEIGHT_DECAY = 0.04
WARM_UP_SHARE = 0.015
MAX_GRADIENT = 5.0
# The share of the averaged weights that each step replaces.
AVERAGE_RATE = 1e-3
SECONDS_PER_SAVE = 30


class Trainer:
    """Owns the network, the running average of its weights, and the optimiser."""

    def __init__(self, network: Network, data: Dataset) -> None:
        self.data = data
        self.device = data.pixels.device
        self.on_gpu = self.device.type == "cuda"
        self.network = network.to(self.device, memory_format=torch.channels_last).train()
        self.average = copy.deepcopy(self.network)
        weights = list(self.network.parameters())
        groups = [
            {"params": [w for w in weights if w.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [w for w in weights if w.ndim == 1], "weight_decay": 0},
        ]
        self.rate = torch.zeros((), device=self.device)
        self.optimiser = torch.optim.AdamW(
            groups, self.rate, betas=(0.9, 0.99), fused=True, capturable=self.on_gpu
        )
        self.losses = torch.zeros(3, device=self.device)
        self.seconds = 0.0
        self.steps = 0

    def run(self, seconds: float, checkpoint: Path) -> None:
        """Trains until `seconds` have been spent, counting those of earlier runs."""
        if checkpoint.exists():
            self._restore(checkpoint)
        if self.seconds >= seconds:
            return
        steps: list[Callable[[], None]] = [functools.partial(self._step, s) for s in SHAPES]
        if self.on_gpu:
            torch.backends.cudnn.benchmark = True
            memory = torch.cuda.graph_pool_handle()
            steps = [_record(step, memory) for step in steps]
        peak = GPU_LEARNING_RATE if self.on_gpu else CPU_LEARNING_RATE
        began = time.monotonic() - self.seconds
        saved_seconds, saved_steps = self.seconds, self.steps
        self.losses.zero_()
        while self.seconds < seconds:
            self.rate.fill_(peak * _schedule(self.seconds / seconds))
            steps[self.steps % len(steps)]()
            self.steps += 1
            if self.on_gpu and self.steps % len(steps) == 0:
                torch.cuda.synchronize()
            self.seconds = time.monotonic() - began
            if self.seconds >= min(saved_seconds + SECONDS_PER_SAVE, seconds):
                self._report(self.steps - saved_steps)
                self._save(checkpoint)
                saved_seconds, saved_steps = self.seconds, self.steps

    def _step(self, shape: Shape) -> None:
        batch_pixels = GPU_BATCH_PIXELS if self.on_gpu else CPU_BATCH_PIXELS
        pixels, boxes = make_batch(self.data, shape, batch_pixels)
        with torch.autocast("cuda", torch.bfloat16, enabled=self.on_gpu, cache_enabled=False):
            rows = self.network(pixels)
        losses = detection_losses(
            rows.float(), boxes, cells(shape.height, shape.width, self.device)
        )
        self.optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT)
        self.optimiser.step()
        self.losses += losses.detach()
        torch._foreach_lerp_(_floats(self.average), _floats(self.network), AVERAGE_RATE)

    def _report(self, steps: int) -> None:
        found, box, label = (self.losses / steps).tolist()
        self.losses.zero_()
        if not math.isfinite(found + box + label):
            raise FloatingPointError("training diverged; the last checkpoint is unchanged")
        losses = f"objectness {found:.3f}, box {box:.3f}, class {label:.3f}"
        print(f"{self.seconds:.0f} s, step {self.steps}: {losses}", flush=True)

    def _save(self, path: Path) -> None:
        state = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.state_dict()["state"],
            "seconds": self.seconds,
            "steps": self.steps,
        }
        save(state, path)

    def _restore(self, path: Path) -> None:
        state = torch.load(path, self.device)
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state["optimiser"]})
        # Loading copies the rate, and the schedule needs it shared.
        for group in self.optimiser.param_groups:
            group["lr"] = self.rate
        self.seconds, self.steps = state["seconds"], state["steps"]


def _floats(network: Network) -> list[torch.Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


def _schedule(progress: float) -> float:
    return min(progress / WARM_UP_SHARE, 1) * (0.005 + 0.995 * (1 - progress))


def _record(step: Callable[[], None], memory: Any) -> Callable[[], None]:
    """A CUDA graph of a step. Python cannot launch kernels this small fast enough."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
        step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, memory, stream):
        step()
    replay: Callable[[], None] = graph.replay
    return replay
