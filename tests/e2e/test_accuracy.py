"""The shipped model on labelled data, held to the figures that the docs promise to beat."""

import json

import pytest

pytestmark = pytest.mark.unsanitized


def miss_rate(cli, folder, source, truth, flags, first=1):
    found = folder / "found.txt"
    cli.run("detect", source, "--threshold", 0, "--format", "mot", "-o", found, *flags)
    return json.loads(cli.output("eval", truth, found, "--first", first))["lamr"]


def test_inria_is_no_worse_than_the_reference_acf(cli, data, tmp_path):
    test = data / "stills/inria/test"
    assert miss_rate(cli, tmp_path, test / "images", test / "gt.txt", ["--min-height", 100]) <= 18.8


def test_learning_does_no_harm(cli, data, tmp_path):
    scene = data / "scenes/mot16-09"
    frozen, learning = (
        miss_rate(cli, tmp_path, scene / "video.mp4", scene / "gt.txt", flags, first=101)
        for flags in ([], ["--learn", "--update-interval", 50])
    )
    assert frozen <= 24.7
    assert learning != frozen and learning <= frozen + 1


def test_tracks_keep_to_people(cli, data, tmp_path):
    scene, found = data / "scenes/pets09-s2l1", tmp_path / "found.txt"
    cli.run("detect", scene / "video.mp4", "--format", "mot", "-o", found)
    score = json.loads(cli.output("eval", scene / "gt.txt", found))
    assert score["mota"] >= 80 and score["idf1"] >= 70 and score["tracks"] <= 30
