"""Miss rate against the number of updates, as in Figures 3 and 4 of Sun and others (2015).

As there, a point is the miss rate at one false positive a frame, on the frames between one update
and the next. So no model is scored on a frame that it has learned from, and no point shares frames
with another. The people differ from point to point: compare the curves, not their slopes.
"""

import math
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from xml.sax.saxutils import escape

from learning.bench import Bench, print_table
from learning.scenes import Scene, read_labels

Curve = dict[int, float]  # percent, by the number of updates so far

HOG, PAPER, FROZEN, SCENE = "OpenCV HOG", "Learning, paper", "Frozen", "Learning, scene"
STROKES = {
    HOG: "stroke='#8e24aa' stroke-dasharray='2 3'",
    PAPER: "stroke='#ef6c00'",
    SCENE: "stroke='#1565c0'",
    FROZEN: "stroke='#222' stroke-dasharray='5 4'",
}
LEAST_BOXES = 20  # an interval with fewer to find gets no point

# A panel and the edges of the chart within it, in pixels.
COLUMNS, WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 3, 290, 260, 52, 274, 34, 212
TICKS = (0, 2, 10, 25, 50, 100)


def measure_curve(bench: Bench, scene: Scene, detector: str) -> Curve:
    interval = scene.update_interval
    people = [label.frame for label in read_labels(scene.truth) if label.counts]
    boxes = Counter((frame - 1) // interval for frame in people)
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder, "found.txt")
        if detector == HOG:
            from learning.hog import detect_with_hog  # nothing else needs OpenCV

            found = detect_with_hog(scene, bench.cache)
        else:
            method = ["--method", "paper" if detector == PAPER else "scene"]
            learn = () if detector == FROZEN else scene.learn
            bench.detect(scene.video, found, ["--threshold", "0", *method, *learn])

        def missed(updates: int) -> float:
            first, last = updates * interval + 1, min((updates + 1) * interval, max(people))
            return bench.score(scene.truth, found, first, last)["miss_at_1"]

        return {n: missed(n) for n in sorted(boxes) if boxes[n] >= LEAST_BOXES}


class Panel(NamedTuple):
    scene: Scene
    curves: dict[str, Curve]

    def x(self, updates: int) -> str:
        first, last = min(self.curves[FROZEN]), max(self.curves[FROZEN])
        return f"{LEFT + (RIGHT - LEFT) * (updates - first) / max(last - first, 1):.1f}"

    def y(self, percent: float) -> str:
        """By the square root, which parts the low curves and still has a zero."""
        return f"{BOTTOM + (TOP - BOTTOM) * math.sqrt(percent / 100):.1f}"

    def draw(self) -> list[str]:
        middle, updates = (LEFT + RIGHT) // 2, list(self.curves[FROZEN])
        parts = [
            f"<text x='{middle}' y='22' font-weight='bold'>{escape(self.scene.name)}</text>",
            f"<text x='{middle}' y='{BOTTOM + 36}'>"
            f"Updates, {self.scene.update_interval} frames apart</text>",
        ]
        for percent in TICKS:
            y = self.y(percent)
            parts += [
                f"<path d='M{LEFT} {y}H{RIGHT}' stroke='#ddd'/>",
                f"<text x='{LEFT - 6}' y='{y}' dy='.35em' text-anchor='end'>{percent}%</text>",
            ]
        for n in updates[:: math.ceil(len(updates) / 8)]:
            parts.append(f"<text x='{self.x(n)}' y='{BOTTOM + 18}'>{n}</text>")
        for detector, curve in self.curves.items():
            points = " ".join(f"{self.x(n)},{self.y(percent)}" for n, percent in curve.items())
            parts.append(line(points, detector))
        return parts


def line(points: str, detector: str) -> str:
    return f"<polyline points='{points}' fill='none' stroke-width='2' {STROKES[detector]}/>"


def legend() -> list[str]:
    def text(x: int, y: int, words: str) -> str:
        return f"<text x='{x}' y='{y}' dy='.35em' text-anchor='start'>{words}</text>"

    parts = []
    for y, detector in zip(range(TOP + 10, BOTTOM, 24), (HOG, PAPER, FROZEN, SCENE)):
        parts += [line(f"{LEFT},{y} {LEFT + 36},{y}", detector), text(LEFT + 46, y, detector)]
    note = (
        "Miss rate at one false positive",
        "a frame, until the next update.",
        "Square-root scale.",
    )
    return parts + [text(LEFT, TOP + 124 + 18 * row, words) for row, words in enumerate(note)]


def figure(panels: list[Panel]) -> str:
    """On white of its own, so that it reads the same on a dark page."""
    cells = [*(panel.draw() for panel in panels), legend()]
    width, height = WIDTH * min(len(cells), COLUMNS), HEIGHT * math.ceil(len(cells) / COLUMNS)
    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' "
        f"viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='13' "
        "text-anchor='middle'>",
        "<rect width='100%' height='100%' fill='white'/>",
    ]
    for index, cell in enumerate(cells):
        row, column = divmod(index, COLUMNS)
        parts += [f"<g transform='translate({column * WIDTH} {row * HEIGHT})'>", *cell, "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def report_curves(bench: Bench, scenes: list[Scene], output: Path) -> None:
    curves = bench.each(lambda job: measure_curve(bench, *job), product(scenes, STROKES))
    panels = [Panel(scene, {name: curves[scene, name] for name in STROKES}) for scene in scenes]
    output.write_text(figure(panels))
    print_table(
        ["Mean of the points", *STROKES],
        ([scene.name, *(fmean(curve.values()) for curve in of.values())] for scene, of in panels),
    )
