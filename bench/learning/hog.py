"""OpenCV's default HOG people detector on a scene."""

import math
from pathlib import Path
from statistics import quantiles

import cv2

from learning.scenes import Label, Scene, read_labels, write_labels

PERSON_SHARE = 0.75  # of the height of HOG's window
SHORTEST = 128 * PERSON_SHARE  # pixels
LEAST_SCORE = -0.5  # under the default of 0, so that it reaches one false positive a frame
MOST_OVERLAP = 0.3


def detect_with_hog(scene: Scene, cache: Path) -> Path:
    """A file of MOT rows, which is kept. Frames are enlarged until 95% of the people fit HOG."""
    found = cache / "hog" / f"{scene.name}-{scene.video.stat().st_mtime_ns}.txt"
    if found.exists():
        return found
    heights = [label.h for label in read_labels(scene.truth) if label.counts]
    zoom = max(SHORTEST / quantiles(heights, n=20)[0], 1)

    cv2.setNumThreads(1)
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    video = cv2.VideoCapture(str(scene.video))
    rows, number = [], 0
    while (frame := video.read()[1]) is not None:
        number += 1
        enlarged = cv2.resize(frame, None, fx=zoom, fy=zoom)
        boxes, scores = hog.detectMultiScale(enlarged, LEAST_SCORE, (8, 8), (16, 16), 1.05, 0)
        confidences = [1 / (1 + math.exp(-score)) for score in scores]
        for kept in cv2.dnn.NMSBoxes(boxes, confidences, 0, MOST_OVERLAP):
            x, y, w, h = boxes[kept] / zoom
            top = y + h * (1 - PERSON_SHARE) / 2
            rows.append(Label(number, -1, x, top, w, h * PERSON_SHARE, confidences[kept]))

    found.parent.mkdir(parents=True, exist_ok=True)
    write_labels(found.with_suffix(".part"), rows)
    return found.with_suffix(".part").replace(found)
