"""Scores ONNX detectors with YOLOX's layout on pictures whose boxes were published."""

import argparse
import ast
import random
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import onnx
import openvino
import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import batched_nms

from . import LABELS, PAD_VALUE
from .boxes import CERTAIN, LABEL, STATE, area, intersection, pairwise_iou, sides
from .crops import clip_boxes
from .folders import InputError, find_pictures, read_picture, read_published_boxes, resize
from .network import OBJECTNESS, cells, decode_boxes

COCO_COLUMNS = (0, 2, 16, 15)
THRESHOLD, MATCH_IOU, NMS_IOU, LOWEST_SCORE = 0.5, 0.5, 0.45, 0.02
WHOLE_SIDE = 416
# Smaller subjects count neither as found nor as missed.
MIN_SIDE = 40
CROPS_PER_LABEL = 2
TIMED_SHAPES = ((160, 160), (256, 256), (320, 416))


class Detector:
    """Runs in 32-bit floats on one thread. A file that names no labels is taken to have COCO's."""

    def __init__(self, path: Path) -> None:
        properties = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
        names = list(ast.literal_eval(properties.get("names", "{}")).values())
        self.columns = [names.index(label) for label in LABELS] if names else list(COCO_COLUMNS)
        model = openvino.Core().read_model(path)
        model.reshape([1, 3, -1, -1])
        options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        self.model = openvino.compile_model(model, "CPU", options)

    def detect(self, pixels: Tensor, others: bool = False) -> Tensor:
        """Rows of left, top, right, bottom, label and score, the best first.

        With `others`, every class outside LABELS has the label that follows them.
        """
        height, width = pixels.shape[:2]
        planes = pixels.permute(2, 0, 1)[None].float()
        planes = F.pad(planes, (0, -width % 32, 0, -height % 32), value=PAD_VALUE).contiguous()
        rows = torch.from_numpy(self.model(planes.numpy())[0][0])
        boxes = decode_boxes(rows, cells(planes.shape[2], planes.shape[3], rows.device))
        boxes = torch.minimum(boxes.clamp(min=0), torch.tensor([width, height] * 2))
        scores = rows[:, OBJECTNESS, None] * rows[:, OBJECTNESS + 1 :]
        rest = scores.amax(1, keepdim=True) * others
        score, label = torch.cat([scores[:, self.columns], rest], 1).max(1)
        found = torch.cat([boxes, label[:, None], score[:, None]], 1)[score > LOWEST_SCORE]
        return found[batched_nms(found[:, :4], found[:, 5], found[:, LABEL], NMS_IOU)]

    def milliseconds(self, height: int, width: int) -> float:
        planes = (torch.rand(1, 3, height, width) * 255).numpy()
        times = []
        for _ in range(200):
            began = time.process_time()
            self.model(planes, share_outputs=True)
            times.append(time.process_time() - began)
        return 1000 * statistics.median(times)


class Tally:
    """The detections of one label, over many pictures."""

    def __init__(self) -> None:
        self.subjects = 0
        self.outcomes: list[tuple[float, bool]] = []

    def add(self, found: Tensor, truth: Tensor) -> None:
        counted = (truth[:, STATE] == CERTAIN) & (sides(truth).amax(1) >= MIN_SIDE)
        self.subjects += int(counted.sum())
        free = counted.clone()
        for box, overlaps in zip(found, pairwise_iou(found, truth)):
            overlaps = overlaps * free
            if len(truth) and overlaps.max() >= MATCH_IOU:
                free[overlaps.argmax()] = False
                self.outcomes.append((float(box[5]), True))
            elif sides(box).max() >= MIN_SIDE:
                if not (intersection(box, truth[~counted]) > area(box) / 2).any():
                    self.outcomes.append((float(box[5]), False))

    def average_precision(self) -> float:
        hits = torch.tensor([hit for _, hit in sorted(self.outcomes, reverse=True)]).float()
        precision = hits.cumsum(0) / torch.arange(1, len(hits) + 1)
        best_from_here = precision.flip(0).cummax(0).values.flip(0)
        return float((best_from_here * hits).sum()) / max(self.subjects, 1)

    def summary(self) -> str:
        reported = [hit for score, hit in self.outcomes if score >= THRESHOLD]
        right, false = sum(reported), reported.count(False)
        if not self.subjects:
            return f"{false} false"
        return (
            f"{self.subjects} subjects, AP {100 * self.average_precision():.1f}, "
            f"recall {100 * right / self.subjects:.1f}, "
            f"precision {100 * right / max(len(reported), 1):.1f}"
        )


def views(path: Path) -> Iterator[tuple[str, Tensor, Tensor]]:
    """The whole picture, and a crop around some of its subjects, the same on every run."""
    pixels = read_picture(path)
    size = torch.tensor([pixels.shape[1], pixels.shape[0]]).float()
    truth = read_published_boxes(path)
    truth[:, :4] *= size.repeat(2)
    yield "whole", *_cut(pixels, truth, torch.zeros(2), size, WHOLE_SIDE)

    chance = random.Random(path.name)
    large = truth[sides(truth).amax(1) >= MIN_SIDE]
    subjects = [
        b for i in range(len(LABELS)) for b in large[large[:, LABEL] == i][:CROPS_PER_LABEL]
    ]
    for box in subjects if len(truth) else [torch.cat([size * 0, size])]:
        margin = sides(box).max() * torch.tensor([chance.uniform(0.1, 0.5) for _ in range(4)])
        start, end = (box[:2] - margin[:2]).clamp(min=0), (box[2:4] + margin[2:]).minimum(size)
        yield "crops", *_cut(pixels, truth, start, end, chance.randint(128, 256))


def _cut(
    pixels: Tensor, truth: Tensor, start: Tensor, end: Tensor, side: int
) -> tuple[Tensor, Tensor]:
    start, end = start.floor(), end.ceil()
    size = ((end - start) * side / (end - start).max()).round()
    part = pixels[int(start[1]) : int(end[1]), int(start[0]) : int(end[0])]
    boxes = truth.clone()
    boxes[:, :4] = (boxes[:, :4] - start.repeat(2)) * (size / (end - start)).repeat(2)
    return resize(part, int(size[1]), int(size[0])), clip_boxes(boxes[None], size[None])[0]


def score(detector: Detector, folder: Path) -> dict[str, list[Tally]]:
    """A tally a label, for each kind of view."""
    tallies = {view: [Tally() for _ in LABELS] for view in ("crops", "whole")}
    for path in find_pictures(folder):
        for view, pixels, truth in views(path):
            found = detector.detect(pixels)
            for label, tally in enumerate(tallies[view]):
                tally.add(found[found[:, LABEL] == label], truth[truth[:, LABEL] == label])
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.evaluate", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folders", type=Path, nargs="*", help="each is scored by itself")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    detector = Detector(arguments.model)
    for height, width in TIMED_SHAPES:
        print(f"{width}x{height}: {detector.milliseconds(height, width):.2f} ms")
    for folder in arguments.folders:
        for view, tallies in score(detector, folder).items():
            for label, tally in zip(LABELS, tallies):
                print(f"{folder.name}, {view}, {label}: {tally.summary()}")


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"evaluate: {error}")
