"""YOLOX-nano with no tracker: on every frame, and on squares around motion as Frigate runs it.

The network runs only on the frames that are scored. Its time is that of those runs, times the
number of crops over all frames; finding the motion and resizing are not counted.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from speed.openvino import Network

from homes.score import Box, Found

THRESHOLD, NMS_IOU, PADDING = 0.5, 0.45, 114
WHOLE, SQUARE = (416, 320), (320, 320)

# Frigate's defaults: motion is found 100 rows tall, and a region is 1.35 times its box.
MOTION_ROWS, MOTION_THRESHOLD, MOTION_AREA, BACKGROUND_RATE, REGION_GROWTH = 100, 30, 10, 0.01, 1.35

Image = Any
Region = tuple[int, int, int, int]


class Detector:
    def __init__(self, library: Path, model: Path, size: tuple[int, int], precision: str) -> None:
        self.network = Network(str(library), str(model), *size, precision)
        self.size, self.seconds, self.runs = size, 0.0, 0
        width, height = size
        self.cells = np.array(
            [(x, y, s) for s in (8, 16, 32) for y in range(height // s) for x in range(width // s)]
        )

    def people(self, frame: Image, region: Region) -> list[tuple[float, Box]]:
        left, top, width, height = region
        zoom = min(self.size[0] / width, self.size[1] / height)
        crop = cv2.resize(frame[top : top + height, left : left + width], None, fx=zoom, fy=zoom)
        image = np.full((self.size[1], self.size[0], 3), PADDING, np.float32)
        image[: len(crop), : crop.shape[1]] = crop
        start = time.process_time()
        output = self.network.infer(image.transpose(2, 0, 1).tobytes())
        self.seconds += time.process_time() - start
        self.runs += 1

        rows = np.frombuffer(output, np.float32).reshape(len(self.cells), -1)
        scale = self.cells[:, 2:] / zoom
        sides = np.exp(rows[:, 2:4]) * scale
        corners = (rows[:, :2] + self.cells[:, :2]) * scale - sides / 2 + (left, top)
        scores, boxes = rows[:, 4] * rows[:, 5], np.hstack([corners, sides])
        return [(float(scores[i]), tuple(boxes[i])) for i in np.flatnonzero(scores >= THRESHOLD)]


def whole_frame() -> Callable[[Image], list[Region]]:
    return lambda frame: [(0, 0, frame.shape[1], frame.shape[0])]


def square_around(box: Region, frame: Image) -> Region:
    height, width = frame.shape[:2]
    side = max(int(REGION_GROWTH * max(box[2:])), SQUARE[0])
    across, down = min(side, width), min(side, height)
    left = min(max(box[0] + (box[2] - across) // 2, 0), width - across)
    top = min(max(box[1] + (box[3] - down) // 2, 0), height - down)
    return left, top, across, down


def holds(region: Region, box: Region) -> bool:
    return all(region[i] <= box[i] <= region[i] + region[i + 2] - box[i + 2] for i in [0, 1])


def around_motion() -> Callable[[Image], list[Region]]:
    background: Image = None

    def regions(frame: Image) -> list[Region]:
        nonlocal background
        zoom = MOTION_ROWS / len(frame)
        grey = cv2.cvtColor(cv2.resize(frame, None, fx=zoom, fy=zoom), cv2.COLOR_BGR2GRAY)
        grey = cv2.GaussianBlur(cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX), (3, 3), 0)
        background = grey.astype(np.float32) if background is None else background
        moved = cv2.dilate((abs(background - grey) > MOTION_THRESHOLD).astype(np.uint8), None)
        cv2.accumulateWeighted(grey, background, BACKGROUND_RATE)

        blobs = cv2.connectedComponentsWithStats(moved)[2][1:]
        found: list[Region] = []
        for blob in sorted(blobs, key=lambda blob: -int(blob[4])):
            left, top, width, height = (int(side / zoom) for side in blob[:4])
            box = (left, top, width, height)
            if blob[4] > MOTION_AREA and not any(holds(region, box) for region in found):
                found.append(square_around(box, frame))
        return found

    return regions


def frames_of(video: Path) -> Iterator[Image]:
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def run(
    detector: Detector, regions_of: Callable[[Image], list[Region]], video: Path, scored: range
) -> tuple[Found, float]:
    """What it found, and its crops a frame."""
    found: Found = {}
    crops = number = 0
    for number, frame in enumerate(frames_of(video), 1):
        regions = regions_of(frame)
        crops += len(regions)
        if number in scored:
            people = [person for region in regions for person in detector.people(frame, region)]
            scores, boxes = [score for score, _ in people], [box for _, box in people]
            found[number] = [boxes[i] for i in cv2.dnn.NMSBoxes(boxes, scores, 0, NMS_IOU)]
    return found, crops / number
