"""Short versions of the safety cases of scripts/bench-learning, on a crop of the demo's footage.

That footage comes with no labels, so the frozen detector's confident tracks stand in for them.
"""


import pytest
from cameras import ffmpeg
from learning import safety
from learning.bench import Bench
from learning.cases import CASES, Cases
from learning.clips import Footage
from learning.scenes import read_labels

LEARN = ["--learn", "--update-interval", "40"]
TOLERANCE = 3  # points of miss rate: a few boxes here, and the labels favour frozen

# Sanitizers make a case six times slower, so they get the two that upset the learner most.
SANITIZED = Cases.bumped, Cases.corrupt
unsanitized = pytest.mark.unsanitized
HARMS = [
    pytest.param(case, id=case.__name__, marks=() if case in SANITIZED else unsanitized)
    for case in CASES.values()
    if case != Cases.undisturbed
]


@pytest.fixture(scope="module")
def bench(egret, tmp_path_factory):
    return Bench(egret, tmp_path_factory.mktemp("safety"))


@pytest.fixture(scope="module")
def cases(bench, footage):
    clip, found = bench.cache / "clip.y4m", bench.cache / "found.txt"
    ffmpeg("-i", footage, "-vf", "crop=384:256:380:140", "-frames:v", 100, clip)
    bench.detect(clip, found, ["--threshold", "0.5"])
    labels = [
        label._replace(confidence=int(label.identity > 0 and label.confidence >= 0.9))
        for label in read_labels(found)
    ]
    return Cases(Footage.read(clip, labels), stand_period=4, empty_period=120)


@unsanitized
def test_the_lesson_teaches_something(bench, cases):
    """Or the other tests would prove nothing."""
    frozen, learning = (safety.run_case(bench, cases, Cases.undisturbed, f) for f in ([], LEARN))
    assert learning.found != frozen.found
    assert learning.missed <= frozen.missed + TOLERANCE


@pytest.mark.parametrize("case", HARMS)
def test_learning_misses_no_more_than_frozen(bench, cases, case):
    missed = safety.run_case(bench, cases, case, LEARN).missed
    assert missed < 50
    if missed > TOLERANCE:  # or no frozen run could fail it
        assert missed <= safety.run_case(bench, cases, case, []).missed + TOLERANCE


@unsanitized
def test_the_first_person_after_hours_is_found_as_fast_as_before(bench, cases):
    before, after = safety.delays(bench, cases, LEARN)
    assert after <= before < len(cases.walker.poses)
