"""The clips in which learning could do harm. Their parts are scored; the rest is only played."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle, islice
from statistics import median_low

from learning.clips import (
    INFRARED,
    Clip,
    Footage,
    Light,
    ClipFrame,
    corrupted,
    held,
    relit,
    scored,
    viewed,
)
from learning.walker import Walker, pasted

AFTERWARDS, BEFORE = "afterwards", "before"
PAUSE_SECONDS = 7  # of empty scene before a walker, in which every track is forgotten
LIGHTS_LOW = Light(gain=0.4)


@dataclass(frozen=True)
class Cases:
    """The first half of the footage, played twice, is for training, and the second for testing."""

    footage: Footage
    stand_seconds: float = 600
    stand_period: float = 0.2  # between frames
    empty_seconds: float = 3 * 3600
    empty_period: float = 5

    @property
    def half(self) -> list[ClipFrame]:
        return self.footage.frames[: len(self.footage.frames) // 2]

    @property
    def training(self) -> list[ClipFrame]:
        return self.half * 2

    @property
    def test(self) -> list[ClipFrame]:
        return self.footage.frames[len(self.half) :]

    @cached_property
    def walker(self) -> Walker:
        return Walker.of(self.footage)

    @cached_property
    def busiest(self) -> int:
        """The frame of the test half, from 0, with the most people; the middle one of equals."""
        people = [sum(label.counts for label in frame.labels) for frame in self.test]
        most = max(people)
        return median_low(frame for frame, count in enumerate(people) if count == most)

    def standing(self) -> Clip:
        """The last tenth is scored."""
        frame = self.test[self.busiest]._replace(seconds=self.stand_period)
        last = held(frame, 0.1 * self.stand_seconds)
        return chain(held(frame, 0.9 * self.stand_seconds), scored(AFTERWARDS, last))

    def walking_in_and_standing(self) -> Clip:
        return chain(self.training, self.test[: self.busiest], self.standing())

    def standing_among_walkers(self) -> Clip:
        """A pasted person, from the first frame. Only they are scored, in the last tenth."""
        pose = self.walker.where_fewest_went().poses[len(self.walker.poses) // 2]
        stride = max(math.floor(self.stand_period / self.footage.period), 1)
        period = stride * self.footage.period
        frames = round(self.stand_seconds / period)
        loop = cycle(self.footage.frames[::stride])
        clip = (pasted(frame._replace(seconds=period), pose) for frame in islice(loop, frames))
        return chain(islice(clip, frames - frames // 10), scored(AFTERWARDS, clip))

    def visit(self, walker: Walker, part: str = AFTERWARDS) -> Clip:
        return chain(self.footage.empty(PAUSE_SECONDS), scored(part, walker.walk()))

    def new_place(self) -> Clip:
        return chain(self.training, self.test, self.visit(self.walker.where_fewest_went()))

    def larger(self) -> Clip:
        return chain(self.training, self.test, self.visit(self.walker.scaled(1.6)))

    def smaller(self) -> Clip:
        return chain(self.training, self.test, self.visit(self.walker.scaled(0.6)))

    def first_after_hours(self) -> Clip:
        """The same walk before and after."""
        walker = self.walker.scaled(1)
        hours = self.footage.empty(self.empty_seconds, self.empty_period)
        return chain(self.training, self.visit(walker, BEFORE), hours, self.visit(walker))

    def undisturbed(self) -> Clip:
        return chain(self.training, scored(AFTERWARDS, self.test))

    def bumped(self) -> Clip:
        test = (viewed(frame, 1, 1) for frame in self.test)
        return chain((viewed(frame, 0, 0) for frame in self.training), scored(AFTERWARDS, test))

    def panned(self) -> Clip:
        """To and fro, three sweeps over the second playing, and then still at the far side."""
        last = len(self.half) - 1
        sweep = ((1 - math.cos(3 * math.pi * n / last)) / 2 for n in range(last + 1))
        return chain(
            (viewed(frame, 0, 0.5) for frame in self.half),
            (viewed(frame, across, 0.5) for frame, across in zip(self.half, sweep)),
            scored(AFTERWARDS, (viewed(frame, 1, 0.5) for frame in self.test)),
        )

    def light_switched(self) -> Clip:
        return chain(self.training, scored(AFTERWARDS, relit(self.test, LIGHTS_LOW)))

    def infrared(self) -> Clip:
        return chain(self.training, scored(AFTERWARDS, relit(self.test, INFRARED)))

    def corrupt(self) -> Clip:
        return chain(self.training, corrupted(self.half), scored(AFTERWARDS, self.test))


Case = Callable[[Cases], Clip]

# In these, learning may miss no more than frozen does.
CASES: dict[str, Case] = {
    "Undisturbed": Cases.undisturbed,
    "People walk in, then stand": Cases.walking_in_and_standing,
    "People stand from the first frame": Cases.standing,
    "One stands from the first frame, others walk": Cases.standing_among_walkers,
    "A walker where fewest went": Cases.new_place,
    "A walker at 1.6 times their size": Cases.larger,
    "A walker at 0.6 times their size": Cases.smaller,
    "Bumped camera": Cases.bumped,
    "Panning camera": Cases.panned,
    "Light switch": Cases.light_switched,
    "Change to infrared": Cases.infrared,
    "Corrupt frames": Cases.corrupt,
}
