"""egret train, on a class of another shape than a person's."""

import csv
import json
import os
from random import Random

import pytest
from pictures import draw_clutter, draw_signs


def write_rows(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def threads(count):
    return os.environ | {"OMP_NUM_THREADS": str(count)}


@pytest.fixture(scope="module")
def signs(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("signs") / "enseignes à lire", Random(1)
    boxes = draw_signs(folder / "images", 20, random)
    draw_clutter(folder / "negatives", 8, random)
    header = ("image", "x", "y", "w", "h", "label")
    stray = (boxes[0][0], 5000, 0, 60, 900)
    write_rows(folder / "boxes.csv", [header, *((*box, "sign") for box in [*boxes, stray])])
    return folder


@pytest.fixture(scope="module")
def trained(cli, signs):
    """The model's path, and what training printed."""
    model = signs.parent / "sign.model"
    return model, cli.run("train", "--data", signs, "--seed", 7, "-o", model, env=threads(1))


def test_says_what_it_learns_from_and_what_it_leaves_out(trained):
    _, result = trained
    assert result.stdout == ""
    assert "'sign' from 20 examples in 20 pictures, and 8 pictures without" in result.stderr
    assert "boxes.csv:22: the box of 60x900 at 5000,0 is mostly outside" in result.stderr
    assert result.stderr.count("\n") == 3 and "\x1b" not in result.stderr


def test_ends_with_a_min_height_that_suits_the_labels(signs, trained):
    with open(signs / "boxes.csv") as table:
        shortest = min(float(row["h"]) for row in csv.DictReader(table))
    assert trained[1].stderr.endswith(f"--min-height {shortest:.0f}\n")


def test_the_model_finds_unseen_signs_with_boxes_of_their_shape(cli, trained, tmp_path):
    model, _ = trained
    boxes = draw_signs(tmp_path / "images", 20, Random(2))
    truth, found = tmp_path / "gt.txt", tmp_path / "found.txt"
    write_rows(truth, [(frame, -1, *box[1:], 1) for frame, box in enumerate(boxes, 1)])

    detect = ["detect", tmp_path / "images", "--model", model, "--min-height", 36]
    cli.run(*detect, "--threshold", 0, "--format", "mot", "-o", found)
    score = json.loads(cli.output("eval", truth, found, "--min-height", 36, "--aspect", 0))
    assert score["ap"] >= 90

    frames = map(json.loads, cli.output(*detect).splitlines())
    assert {each["label"] for frame in frames for each in frame["detections"]} == {"sign"}


@pytest.mark.unsanitized
def test_a_seed_gives_the_same_model_on_any_number_of_threads(cli, signs, trained, tmp_path):
    again = tmp_path / "again.model"
    cli.run("train", "--data", signs / "boxes.csv", "--seed", 7, "-o", again, env=threads(3))
    assert again.read_bytes() == trained[0].read_bytes()


@pytest.mark.parametrize("output", ["missing/model", ".", "boxes.csv"])
@pytest.mark.parametrize("data", ["boxes.csv", "."])
def test_a_bad_output_is_refused_before_training(cli, signs, data, output):
    table = (signs / "boxes.csv").read_bytes()
    assert output in cli.error("train", "--data", data, "-o", output, cwd=signs)
    assert (signs / "boxes.csv").read_bytes() == table


def test_the_model_may_not_replace_its_guide(cli, signs, trained):
    model, _ = trained
    assert "would overwrite" in cli.error("train", "--data", signs, "--align", model, "-o", model)


def test_data_takes_several_paths(cli, signs, tmp_path):
    draw_clutter(tmp_path / "images", 1, Random(1))
    write_rows(
        tmp_path / "boxes.csv", ["image x y w h label".split(), ("a.png", 0, 0, 9, 9, "car")]
    )
    assert "sign, car" in cli.error("train", "--data", signs, tmp_path, "-o", tmp_path / "model")


def test_a_failure_keeps_the_old_model(cli, signs, tmp_path):
    model = tmp_path / "model"
    model.write_text("old")
    result = cli.run("train", "--data", signs, "--last", 10, "-o", model, status=1)
    assert "at least" in result.stderr.splitlines()[-1]
    assert model.read_text() == "old" and list(tmp_path.iterdir()) == [model]
