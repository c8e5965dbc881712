"""The baseline H: OpenCV's default HOG people detector on one 640x480 frame, on one thread."""

import time
from pathlib import Path

import cv2

FRAMES = 8


class Hog:
    def __init__(self, clip: Path) -> None:
        """Keeps a few frames from all through the clip."""
        video = cv2.VideoCapture(str(clip))
        frames = iter(video.grab, False)
        every = int(video.get(cv2.CAP_PROP_FRAME_COUNT)) // FRAMES
        self.frames = [video.retrieve()[1] for n, _ in enumerate(frames, 1) if n % every == 0]
        cv2.setNumThreads(1)
        self.detector = cv2.HOGDescriptor()
        self.detector.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())

    def seconds(self) -> float:
        start = time.thread_time()
        for frame in self.frames:
            self.detector.detectMultiScale(frame, winStride=(8, 8), padding=(16, 16), scale=1.05)
        return (time.thread_time() - start) / len(self.frames)
