"""Whether learning does harm: the synthetic cases, and videos that have no people."""

import math
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from learning.bench import Bench, print_table
from learning.cases import AFTERWARDS, BEFORE, CASES, Case, Cases
from learning.clips import Footage
from learning.scenes import Scene, read_labels
from learning.stream import play
from learning.walker import Unfit

TOLERANCE = 1  # points of miss rate

Row = list[str | float]


class Outcome(NamedTuple):
    """Of a case's scored part, at the threshold that `egret detect` was given."""

    missed: float  # percent
    false_alarms: float  # a frame; unknown if nobody was found
    found: list[str]  # its rows of MOT


def run_case(bench: Bench, cases: Cases, case: Case, flags: Sequence[str]) -> Outcome:
    with play(bench, case(cases), flags) as playback:
        score, frames = playback.score(AFTERWARDS), playback.parts[AFTERWARDS]
        rows = playback.found.read_text().splitlines()
    hits = score["recall"] / 100 * score["boxes"]
    false_alarms = hits * (100 / score["precision"] - 1) / len(frames) if hits else math.nan
    found = [row for row in rows if int(row.partition(",")[0]) in frames]
    return Outcome(100 - score["recall"], false_alarms, found)


def delays(bench: Bench, cases: Cases, flags: Sequence[str]) -> tuple[int, int]:
    """Frames until the walker is found, before and after the empty hours."""
    with play(bench, cases.first_after_hours(), flags) as playback:
        return playback.frames_until_found(BEFORE), playback.frames_until_found(AFTERWARDS)


def count_tracks(bench: Bench, video: Path, flags: Sequence[str]) -> int:
    """Confirmed ones, of any confidence."""
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder, "found.txt")
        bench.detect(video, found, ["--threshold", "0", *flags])
        return len({label.identity for label in read_labels(found)} - {-1})


def pass_or_fail(passed: bool) -> str:
    return "pass" if passed else "**FAIL**"


def case_row(bench: Bench, scene: Scene, cases: Cases, case: Case) -> Row:
    frozen, learning = (run_case(bench, cases, case, flags) for flags in ((), scene.learn))
    alarms = f"{frozen.false_alarms:.2f} → {learning.false_alarms:.2f}".replace("nan", "?")
    result = pass_or_fail(learning.missed <= frozen.missed + TOLERANCE)
    if learning.found == frozen.found:
        result += ", same output"
    if min(frozen.missed, learning.missed) > 50:
        result += ", both miss most"
    return [frozen.missed, learning.missed, alarms, result]


def delay_row(bench: Bench, scene: Scene, cases: Cases) -> Row:
    frozen, (before, after) = (delays(bench, cases, flags) for flags in ((), scene.learn))
    in_time = after <= before and after < len(cases.walker.poses)
    return ["{} → {}".format(*frozen), f"{before} → {after}", "", pass_or_fail(in_time)]


def report_scene(bench: Bench, scene: Scene, length: float) -> list[Row]:
    footage = Footage.read(scene.video, read_labels(scene.truth))
    stand, empty = length * Cases.stand_seconds, length * Cases.empty_seconds
    cases = Cases(footage, stand_seconds=stand, empty_seconds=empty)

    def row(name: str) -> Row:
        try:
            if name in CASES:
                return [name, *case_row(bench, scene, cases, CASES[name])]
            return [name, *delay_row(bench, scene, cases)]
        except Unfit as reason:
            return [name, "", "", "", f"not run: {reason}"]

    delay = f"Frames to find a walker, before → after {empty / 3600:g} empty hours"
    rows = list(bench.each(row, [*CASES, delay]).values())
    title = f"{scene.name}, standing for {stand:g} s"
    print_table([title, "Missed, frozen", "Learning", "False alarms a frame", "Result"], rows)
    return rows


def report_empty(bench: Bench, videos: list[Path]) -> list[Row]:
    frozen, learning = (), ("--learn",)
    tracks = bench.each(lambda job: count_tracks(bench, *job), product(videos, (frozen, learning)))
    rows: list[Row] = []
    for video in videos:
        counts = tracks[video, frozen], tracks[video, learning]
        name = video.parent.name if video.stem == "video" else video.stem
        rows.append([name, *counts, pass_or_fail(not any(counts))])
    print_table(["No people", "Tracks, frozen", "Learning", "Result"], rows)
    return rows


def report_safety(bench: Bench, scenes: list[Scene], empty: list[Path], length: float) -> bool:
    """True if nothing failed. `length` scales the stand and the empty hours."""
    rows = report_empty(bench, empty) if empty else []
    for scene in scenes:
        rows += report_scene(bench, scene, length)
    return not any(pass_or_fail(False) in row for row in rows)
