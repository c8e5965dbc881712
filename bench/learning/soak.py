"""Long runs on looped and relit footage, scored on a segment that the loop leaves out.

Each probe is a run of its own from the start, which ends by exporting its model. That is scored
frozen, so nothing ever learns from the segment. It shows the same camera and may show the same
people as the loop.
"""

import math
import random
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

from learning.bench import Bench, print_table
from learning.clips import DAYLIGHT, INFRARED, NIGHT, Clip, Footage, Light, ClipFrame, relit, scored
from learning.scenes import Scene, read_labels
from learning.stream import play

INTERVAL = 100  # frames; egret's default
LEARN = ("--learn", "--update-interval", str(INTERVAL))
KEPT_OUT = 0.25  # of the footage
DRAWS = 5  # of noise, whose rates are averaged: one draw can move a rate by two points
GAP_SECONDS = 1  # played neither in the loop nor in the probe
EMPTY_FRAMES = (200, 3000)  # the least and most after each playing of the loop
RATES = "Log-average miss rate", "At one false positive a frame"


class Soak:
    """The kept-out segment ends at the last frame that has someone to find."""

    def __init__(self, bench: Bench, scene: Scene) -> None:
        self.bench = bench
        labels = read_labels(scene.truth)
        clip_frames = Footage.read(scene.video, labels).frames
        end = max(label.frame for label in labels if label.counts)
        start = round(end * (1 - KEPT_OUT))
        self.kept_out = clip_frames[start:end]
        self.loop = Footage(clip_frames[: start - round(GAP_SECONDS / clip_frames[0].seconds)])
        self.empty = ClipFrame(self.loop.background, (), self.loop.period)

    def light_periods(self, lights: Sequence[Light], frames: int) -> Clip:
        """The loop and then an empty stretch, in each light in turn, varied a little each time."""

        def endless() -> Iterator[ClipFrame]:
            dice = random.Random(1)
            for gain, gamma, colour in cycle(lights):
                light = Light(
                    gain * dice.uniform(0.7, 1.2), gamma * dice.uniform(0.8, 1.25), colour
                )
                stretch = [self.empty] * dice.randint(*EMPTY_FRAMES)
                yield from relit(self.loop.frames + stretch, light)

        return islice(endless(), frames)

    def rates(self, light: Light, flags: Sequence[str] = ()) -> list[float]:
        """Frozen. An empty stretch comes before each draw, so that no track is carried over."""
        pause = [self.empty] * INTERVAL
        parts = [f"draw {n}" for n in range(DRAWS)]
        clip = chain.from_iterable(chain(pause, scored(part, self.kept_out)) for part in parts)
        with play(self.bench, relit(clip, light), ["--threshold", "0", *flags]) as playback:
            scores = [playback.score(part) for part in parts]
        return [statistics.mean(score[rate] for score in scores) for rate in ("lamr", "miss_at_1")]

    def probe(self, past: Clip, light: Light) -> tuple[list[float], dict[int, float]]:
        """The miss rates after learning from `past`, and the memory on the way."""
        with tempfile.TemporaryDirectory() as folder:
            model = str(Path(folder, "learned"))
            with play(self.bench, past, [*LEARN, "--export", model]) as playback:
                return self.rates(light, ["--model", model]), playback.memory


def whole_intervals(frames: int) -> int:
    return max(frames // INTERVAL, 1) * INTERVAL


def report_soak(bench: Bench, scene: Scene, frames: int, probes: int) -> None:
    """Each probe is twice as late as the one before, so all cost twice what the last does."""
    soak = Soak(bench, scene)
    lights = DAYLIGHT, DAYLIGHT, INFRARED, DAYLIGHT, NIGHT
    lengths = sorted({whole_intervals(frames >> halvings) for halvings in range(probes)})
    runs = bench.each(lambda n: soak.probe(soak.light_periods(lights, n), DAYLIGHT), lengths[::-1])
    frozen = soak.rates(DAYLIGHT)

    rates = {length: runs[length][0] for length in lengths}
    rows: list[list[str | float]] = [["Frozen", *frozen]]
    rows += ([length, *rates[length]] for length in lengths)
    columns = zip(*rates.values())
    rows.append(["Last, less the best", *(f"{rate[-1] - min(rate):+.1f}" for rate in columns)])
    print_table([f"{scene.name}, frames before the probe", *RATES], rows)

    _, memory = runs[lengths[-1]]
    print_memory(memory, lengths[-1])


def print_memory(memory: dict[int, float], frames: int) -> None:
    """By tenths of the run. Frames that wait in GStreamer's queues come and go within one."""
    tenths: dict[int, list[float]] = {}
    for frame, resident in memory.items():
        if frame <= frames:
            tenths.setdefault(math.ceil(10 * frame / frames) * frames // 10, []).append(resident)
    print_table(
        ["Resident MiB, up to frame", *(f"{end:,}" for end in tenths)],
        [
            ["Least", *(min(t) for t in tenths.values())],
            ["Most", *(max(t) for t in tenths.values())],
        ],
    )


def report_day_night(bench: Bench, scene: Scene, night_frames: int, day_frames: int) -> None:
    soak = Soak(bench, scene)
    night = NIGHT, whole_intervals(night_frames)
    day = DAYLIGHT, whole_intervals(day_frames)
    pasts: dict[str, list[tuple[Light, int]]] = {
        "Frozen": [],
        f"After {night[1]:,} frames of night": [night],
        f"After those and {day[1]:,} of day": [night, day],
        "After the day alone": [day],
    }

    def rates(name: str) -> list[float]:
        past = chain.from_iterable(
            soak.light_periods([light], frames) for light, frames in pasts[name]
        )
        return soak.probe(past, NIGHT)[0] if pasts[name] else soak.rates(NIGHT)

    rows = bench.each(rates, pasts)
    print_table([f"{scene.name} at night", *RATES], ([name, *row] for name, row in rows.items()))
