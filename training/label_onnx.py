"""Labels a picture with an ONNX detector in YOLOX's layout, which suits a CPU."""

from pathlib import Path

from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, DISTRACTOR, DOUBTFUL, LABEL, STATE
from .evaluate import Detector
from .folders import read_picture, resize

SIDE = 352
CERTAIN_SCORE = 0.4
DOUBTFUL_SCORE = 0.1


def label_picture(detector: Detector, path: Path) -> Tensor:
    pixels = read_picture(path)
    height, width = (round(side * SIDE / max(pixels.shape)) for side in pixels.shape[:2])
    rows = detector.detect(resize(pixels, height, width), others=True)
    rows = rows[rows[:, -1] >= DOUBTFUL_SCORE]
    rows[:, :4] /= rows.new_tensor([width, height] * 2)
    rows[:, STATE] = DOUBTFUL + (CERTAIN - DOUBTFUL) * (rows[:, -1] >= CERTAIN_SCORE)
    rows[rows[:, LABEL] == len(LABELS), STATE] = DISTRACTOR
    return rows
