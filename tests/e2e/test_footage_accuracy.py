"""Detection quality on the demo's footage, which needs no labelled data from outside the checkout.

tests/fixtures/footage-labels.txt has 103 people in 20 frames, in MOT format. They are
model-labelled, without egret: differences from the median frame proposed the boxes, and a model
corrected them from the pictures. People who are largely hidden, cut off or tiny are ignore regions.
One person is 0.97 points of recall.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from learning.bench import Bench
from learning.clips import NIGHT, ClipFrame, relit
from learning.scenes import FFMPEG, probe, read_labels, write_labels
from learning.stream import play

pytestmark = pytest.mark.unsanitized

LABELS = read_labels(Path(__file__).parents[1] / "fixtures/footage-labels.txt")
FRAMES = sorted({label.frame for label in LABELS})  # all after the second update


def score(cli, found, folder):
    """Of the labelled frames alone. They are renumbered, or those between would count as empty."""
    paths = folder / "truth.txt", folder / "sampled.txt"
    for path, labels in zip(paths, (LABELS, read_labels(found))):
        sampled = [label for label in labels if label.frame in FRAMES]
        write_labels(path, [each._replace(frame=FRAMES.index(each.frame) + 1) for each in sampled])
    return json.loads(cli.output("eval", *paths))


def shots_of(video):
    """One at a time, since all of them would take a gigabyte."""
    width, height, rate = probe(video)
    raw = ["-sws_flags", "neighbor", "-pix_fmt", "yuv444p", "-f", "rawvideo", "-"]
    with subprocess.Popen([*FFMPEG, "-i", video, *raw], stdout=subprocess.PIPE) as decoder:
        while frame := decoder.stdout.read(3 * width * height):
            picture = np.frombuffer(frame, np.uint8).reshape(3, height, width)
            yield ClipFrame(picture, (), float(1 / rate))


def test_by_day_the_cascade_alone_finds_everyone_and_little_else(cli, footage, tmp_path):
    cli.run("detect", footage, "--format", "mot", "-o", tmp_path / "found.txt")
    figures = score(cli, tmp_path / "found.txt", tmp_path)
    assert figures["boxes"] == 103
    assert (figures["recall"], figures["precision"]) == pytest.approx((100, 99.0), abs=1)


def test_the_shipped_teacher_is_asked_by_default(cli, footage, tmp_path, monkeypatch):
    monkeypatch.delenv("EGRET_TEACHER")
    stats = tmp_path / "stats.json"
    cli.run("detect", footage, "--format", "mot", "-o", tmp_path / "found.txt", "--stats", stats)
    figures = score(cli, tmp_path / "found.txt", tmp_path)
    assert json.loads(stats.read_text())["teacher_queries"] > 0
    assert min(figures["recall"], figures["precision"]) >= 96


def test_the_shipped_teacher_finds_heads_and_shoulders(cli, footage, tmp_path, monkeypatch):
    """The upper half of each tall person, enlarged, as a doorbell sees a visitor."""
    monkeypatch.delenv("EGRET_TEACHER")
    people = [each for each in LABELS if each.confidence and each.h > 100 and each.x > 30][:8]
    for index, person in enumerate(people):
        window = f"{person.w + 40}:{person.h * 0.6 + 10}:{person.x - 20}:{person.y - 10}"
        steps = f"select=eq(n\\,{person.frame - 1}),crop={window},scale=-2:360"
        picture = ["-frames:v", "1", tmp_path / f"{index}.png"]
        subprocess.run([*FFMPEG, "-i", footage, "-vf", steps, *picture], check=True)

    def found(*flags):
        lines = cli.output("detect", tmp_path, *flags).splitlines()
        return sum(bool(json.loads(line)["detections"]) for line in lines)

    assert len(people) == 8
    assert found() >= 6 > found("--teacher", "none")


def test_by_night_learning_helps(cli, egret, footage, tmp_path):
    """Grey, noisy and a quarter as bright, since by day nobody is left to find."""

    def miss_rate(*flags):
        night = relit(shots_of(footage), NIGHT)
        with play(Bench(egret, tmp_path), night, ["--threshold", "0", *flags]) as playback:
            return score(cli, playback.found, tmp_path)["lamr"]

    frozen, learning = miss_rate(), miss_rate("--learn")
    assert learning <= frozen - 3
    assert (frozen, learning) == pytest.approx((5.0, 0.2), abs=1)
