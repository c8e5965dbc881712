"""Tracks on real footage, from the command line."""

import collections
import json

import pytest
from cameras import ffmpeg


@pytest.fixture(scope="module")
def walk(footage, tmp_path_factory):
    """Three seconds, in which the same few people cross the middle of the picture."""
    path = tmp_path_factory.mktemp("tracking") / "walk.avi"
    crop = ["-vf", "crop=512:256:200:120", "-frames:v", "30", "-q:v", "2"]
    ffmpeg("-i", footage, *crop, path)
    return path


def frames_of(cli, *arguments):
    lines = cli.output("detect", *arguments).splitlines()
    return [json.loads(line)["detections"] for line in lines]


@pytest.mark.parametrize("fps", [5, 10])
def test_people_keep_their_tracks(cli, walk, fps):
    frames = frames_of(cli, walk, "--fps", fps)
    assert frames[0] and all(found["track"] is None for found in frames[0])
    lives = collections.Counter(found["track"] for frame in frames for found in frame)
    del lives[None]
    assert 3 <= len(lives) <= 6
    assert sorted(lives.values())[-2] >= 0.8 * len(frames)


def test_no_track_reports_the_same_people_without_identities(cli, walk):
    frames = frames_of(cli, walk, "--no-track")
    assert all(frame and all(found["track"] is None for found in frame) for frame in frames)


def test_pictures_are_never_tracked(cli, walk, tmp_path):
    ffmpeg("-i", walk, "-t", "0.6", tmp_path / "%d.png")
    frames = frames_of(cli, tmp_path)
    assert len(frames) == 6
    assert all(frame and all(found["track"] is None for found in frame) for frame in frames)


def test_the_verifier_revises_confidences_and_leaves_boxes(cli, walk):
    on, off = (
        frames_of(cli, walk, "--no-track", "--threshold", 0, "--fps", 1, "--verify", switch)[0]
        for switch in ("on", "off")
    )
    assert sorted(str(found["box"]) for found in on) == sorted(str(found["box"]) for found in off)
    assert [found["confidence"] for found in on] != [found["confidence"] for found in off]


def test_annotation_draws_on_every_frame(cli, walk, tmp_path):
    for name, threshold in [("boxes", 0.7), ("plain", 1)]:
        cli.run("detect", walk, "--fps", 1, "--threshold", threshold, "--annotate", tmp_path / name)
    boxes, plain = (sorted((tmp_path / name).iterdir()) for name in ("boxes", "plain"))
    assert len(boxes) == len(plain) == 3
    assert all(a.read_bytes() != b.read_bytes() for a, b in zip(boxes, plain))
