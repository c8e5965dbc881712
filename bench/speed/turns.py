"""Takes every measurement in turn, several times, so that a machine's drift hits all alike."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from learning.bench import print_table

Figures = dict[str, float]  # times are in seconds


@dataclass
class Row:
    labels: Sequence[str]
    measure: Callable[[], Figures]
    turns: list[Figures] = field(default_factory=list)

    def medians(self) -> Figures:
        return {name: median(turn[name] for turn in self.turns) for name in self.turns[0]}


@dataclass
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Row]
    cells: Callable[[Figures, float], list[str]]  # after the labels, from a row's medians and H


def in_ms(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{1000 * seconds:.{3 if seconds < 0.001 else 2 if seconds < 0.01 else 1}f}"


def in_ms_and_h(seconds: float, h: float) -> list[str]:
    times = h / seconds
    return [in_ms(seconds), f"1/{times:.{0 if times >= 10 else 1}f}"]


def report(tables: Sequence[Table], time_hog: Callable[[], float], turns: int) -> None:
    """H is taken before every table of every turn, since every figure rests on it."""
    yardsticks = []
    for turn in range(turns):
        print(f"Turn {turn + 1} of {turns}", file=sys.stderr)
        for table in tables:
            yardsticks.append(time_hog())
            for row in table.rows:
                row.turns.append(row.measure())

    h = median(yardsticks)
    spread = f"from {in_ms(min(yardsticks))} to {in_ms(max(yardsticks))}"
    print(f"H, OpenCV's HOG on a 640x480 frame, is {in_ms(h)} ms ({spread}).\n")
    for table in tables:
        print(table.caption, end="\n\n")
        rows = [[*row.labels, *table.cells(row.medians(), h)] for row in table.rows]
        print_table(table.headings, rows)
