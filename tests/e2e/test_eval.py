"""egret eval."""

import json
import subprocess
import sys
from random import Random
from xml.etree import ElementTree

import pytest

TRUTH = (
    "1,1,0,0,41,100,1,1,1\n1,2,200,0,41,100,1,1,1\n2,1,0,0,41,100,1,1,1\n10,1,0,0,41,100,1,1,1\n"
)
FOUND = "1,-1,198,0,41,100,0.9\n5,-1,0,0,41,100,0.8\n10,-1,3,0,41,100,0.7\n"
SCORE = {
    "lamr": 59.87,
    "miss_at_1": 50,
    "ap": 41.67,
    "precision": 66.67,
    "recall": 50,
    "f1": 57.14,
    "frames": 10,
    "boxes": 4,
}


@pytest.fixture
def files(tmp_path):
    truth, found = tmp_path / "vérité.txt", tmp_path / "found.txt"
    truth.write_text(TRUTH)
    found.write_text(FOUND)
    return truth, found


def test_prints_the_score_as_json(cli, files):
    assert json.loads(cli.output("eval", *files)) == SCORE


def test_adds_the_scores_of_tracks_when_there_are_some(cli, files):
    files[1].write_text("1,4,0,0,41,100,1\n2,4,0,0,41,100,1\n10,5,0,0,41,100,1\n")
    score = json.loads(cli.output("eval", *files))
    added = {key: score[key] for key in score.keys() - SCORE.keys()}
    assert added == {"mota": 50, "idf1": 57.14, "switches": 1, "tracks": 2}


def test_reads_a_file_saved_by_a_spreadsheet(cli, files):
    saved = "\ufeff" + FOUND.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;\r\n")
    files[1].write_bytes(saved.encode())
    assert json.loads(cli.output("eval", *files)) == SCORE


def test_plots_the_curve(cli, files, tmp_path):
    cli.run("eval", *files, "--plot", tmp_path / "curve.svg")
    svg = ElementTree.parse(tmp_path / "curve.svg").getroot()
    assert "Log-average miss rate 59.87%" in svg.itertext()
    assert svg.findall("{*}path")[-1].get("d").count("V") == 2


def test_the_plot_may_not_replace_an_input(cli, files):
    assert "would overwrite" in cli.error("eval", *files, "--plot", files[0])
    assert files[0].read_text() == TRUTH


def test_detections_in_json_are_met_with_the_option_to_use(cli, files):
    files[1].write_text('{"camera":"porch.mp4","frame":1,"detections":[]}\n')
    assert "--format mot" in cli.error("eval", *files)


def test_a_bad_row_is_named(cli, files):
    files[1].write_text(FOUND + "11,-1,left,0,41,100,1\n")
    assert "found.txt:4: the left edge" in cli.error("eval", *files)


@pytest.mark.parametrize("flags", ["", "--first 20 --last 300 --min-height 80 --aspect 0"])
def test_agrees_with_the_reference_scorer(cli, data, tmp_path, flags):
    scorer, truth = data.parent / "tools/score", data / "scenes/mot16-09/gt.txt"
    if not scorer.exists():
        pytest.skip(f"there is no {scorer}")
    found, random = tmp_path / "found.txt", Random(1)
    with found.open("w") as rows:
        for line in truth.read_text().split():
            frame, _, *box = line.split(",")[:6]
            moved = (f"{float(value) + random.gauss(0, 6):.2f}" for value in box)
            print(frame, -1, *moved, f"{random.random():.2f}", sep=",", file=rows)

    expected = subprocess.check_output([sys.executable, scorer, truth, found, *flags.split()])
    assert json.loads(cli.output("eval", truth, found, *flags.split())) == json.loads(expected)


def test_agrees_with_the_reference_scorer_of_tracks(cli, data, tmp_path):
    scorer, truth = data.parent / "tools/score-tracks", data / "scenes/mot16-09/gt.txt"
    if not scorer.exists():
        pytest.skip(f"there is no {scorer}")
    pytest.importorskip("scipy")
    found, random = tmp_path / "found.txt", Random(1)
    with found.open("w") as rows:
        for line in truth.read_text().split():
            frame, person, *box = line.split(",")[:6]
            track = (int(person) + int(frame) // 100) % 40 if random.random() < 0.9 else -1
            moved = (f"{float(value) + random.gauss(0, 4):.2f}" for value in box)
            print(frame, track, *moved, 1, sep=",", file=rows)

    expected = json.loads(subprocess.check_output([sys.executable, scorer, truth, found]))
    assert json.loads(cli.output("eval", truth, found)).items() >= expected.items()
