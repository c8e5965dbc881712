"""The shipped model on labelled data, held to within a point of the figures in the docs.

A better figure fails too, so that docs/benchmarks.md and docs/following.md change with it.
"""

import functools
import json
from statistics import fmean

import pytest
from learning.scenes import read_labels

pytestmark = pytest.mark.unsanitized

# The update interval, the first frame scored, and the miss rates frozen and learning.
FIXED_SCENES = {
    "pets09-s2l1": (100, 201, 11.9, 10.9),
    "mot16-09": (50, 101, 13.3, 11.5),
    "tud-stadtmitte": (25, 51, 13.2, 12.3),
    "caviar-corridor": (100, 201, 0.1, 0.1),
    "cdnet-office": (100, 770, 1.8, 2.1),
}
SCENES = FIXED_SCENES | {"mot16-11": (100, 201, 10.9, 10.9)}

# The miss rates of --method paper, frozen and learning.
PAPER = {
    "pets09-s2l1": (17.7, 16.4),
    "mot16-09": (39.6, 28.5),
    "tud-stadtmitte": (36.8, 30.6),
    "caviar-corridor": (0.7, 0.1),
    "cdnet-office": (21.6, 3.5),
}

# The area under the success curve, in percent.
FOLLOWING = {
    "caviar-corridor-man": {"gob": 83, "ob": 79},
    "otb-crossing": {"gob": 80, "ob": 77},
    "otb-human3": {"gob": 21, "ob": 19},
    "otb-human7": {"gob": 75, "ob": 75},
}


def within_a_point(figures):
    return pytest.approx(figures, abs=1)


@pytest.fixture(scope="module")
def score(cli, tmp_path_factory):
    """What `egret eval` says of a run of `egret detect`. Each run is made once."""
    found = tmp_path_factory.mktemp("accuracy") / "found.txt"

    @functools.cache
    def run(source, *flags, first=1):
        cli.run("detect", source, "--format", "mot", "-o", found, *flags)
        return json.loads(cli.output("eval", source.with_name("gt.txt"), found, "--first", first))

    return run


@pytest.fixture(scope="module")
def miss_rates(score, data):
    """Of a scene, frozen and learning."""

    def run(name, *flags):
        interval, first = SCENES[name][:2]
        video = data / "scenes" / name / "video.mp4"
        return tuple(
            score(video, "--threshold", 0, *flags, *learn, first=first)["lamr"]
            for learn in ([], ["--learn", "--update-interval", interval])
        )

    return run


@pytest.mark.parametrize("verify, expected", [("on", 14.5), ("off", 15.1)])
def test_inria(score, data, verify, expected):
    images = data / "stills/inria/test/images"
    flags = "--min-height", 100, "--threshold", 0, "--verify", verify
    assert score(images, *flags)["lamr"] == within_a_point(expected)


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_frozen_and_learning(miss_rates, name):
    assert miss_rates(name) == within_a_point(SCENES[name][2:])


@pytest.mark.parametrize("name", PAPER)
def test_the_papers_method_frozen_and_learning(miss_rates, name):
    assert miss_rates(name, "--method", "paper") == within_a_point(PAPER[name])


def test_the_papers_method_gains_from_learning_as_published(miss_rates):
    """The paper reports 30% fewer misses."""
    frozen, learning = zip(*(miss_rates(name, "--method", "paper") for name in PAPER))
    assert all(after < before for before, after in zip(frozen, learning))
    assert fmean(learning) <= 0.7 * fmean(frozen)


def test_learning_helps_the_fixed_cameras(miss_rates):
    """The mean gain is 0.7, which a point's tolerance on each figure could hide."""
    gains = [frozen - learning for frozen, learning in map(miss_rates, FIXED_SCENES)]
    assert fmean(gains) >= 0.5
    assert min(gains) >= -0.5


@pytest.mark.parametrize(
    "flags, expected",
    [
        pytest.param([], {"mota": 90.4, "idf1": 84.1, "switches": 14, "tracks": 28}, id="frozen"),
        pytest.param(
            ["--learn"], {"mota": 90.9, "idf1": 92.8, "switches": 9, "tracks": 24}, id="learning"
        ),
    ],
)
def test_tracks_keep_to_people(score, data, flags, expected):
    figures = score(data / "scenes/pets09-s2l1/video.mp4", *flags)
    assert {key: figures[key] for key in expected} == within_a_point(expected)


def intersection_over_union(a, b):
    across = max(0, min(a.x + a.w, b.x + b.w) - max(a.x, b.x))
    down = max(0, min(a.y + a.h, b.y + b.h) - max(a.y, b.y))
    return across * down / (a.w * a.h + b.w * b.h - across * down)


@pytest.mark.parametrize("method", ["gob", "ob"])
@pytest.mark.parametrize("name", FOLLOWING)
def test_following(cli, data, tmp_path, name, method):
    """Scored as by scripts/bench-follow."""
    clip, found = data / "follow" / name, tmp_path / "found.txt"
    truth = read_labels(clip / "gt.txt")
    box = "{0.x},{0.y},{0.w},{0.h}".format(truth[0])
    flags = "--box", box, "--method", method, "--format", "mot", "-o", found
    cli.run("follow", clip / "video.mp4", *flags)
    overlaps = [
        intersection_over_union(*pair) for pair in zip(read_labels(found), truth, strict=True)
    ]
    auc = 100 * fmean(overlap > step / 20 for overlap in overlaps for step in range(21))
    assert auc == within_a_point(FOLLOWING[name][method])
