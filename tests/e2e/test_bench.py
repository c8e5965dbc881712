"""egret bench: what it reports and how the figures add up, but never how long anything takes."""

import os
import re
from random import Random
from urllib.parse import quote

import pytest
from cameras import PASSWORD, USER, MjpegCamera, ffmpeg
from pictures import draw_clutter

STAGES = [
    "attention and background",
    "channels",
    "pyramid levels",
    "cascade",
    "suppression and verifier",
    "tracking",
    "buffering",
]


def milliseconds(report):
    return {name: float(ms) for name, ms in re.findall(r"^ *(.+?) +([\d.]+) ms", report, re.M)}


def test_needs_no_input_and_says_what_that_leaves_out(cli):
    report = cli.output("bench", "--frames", 10, "--update-interval", 10)
    assert "a made-up scene, 640x480" in report and "decoding is not counted" in report
    assert float(re.search(r"found +([\d.]+)", report)[1]) > 1

    times = milliseconds(report)
    assert sum(times[stage] for stage in STAGES) == pytest.approx(times["analysis"], abs=0.01)
    assert times["learning"] == pytest.approx(times["mean update"] / 10, abs=0.01)
    assert times["99th percentile"] <= times["worst later frame"]

    cores = int(re.search(r"cores +(\d+)", report)[1])
    unhurried = int(re.search(r"at that effort: (\d+)", report)[1])
    assert unhurried == pytest.approx(100 * cores / times["total"], abs=1, rel=0.01)
    scanning = times["channels"] + times["pyramid levels"] + times["cascade"]
    cameras = 100 * (cores - 0.15) / (1.1 * (times["analysis"] - scanning / 2))
    assert int(report.split()[-1]) == pytest.approx(cameras, abs=1, rel=0.01)


@pytest.mark.parametrize("asked, analysed", [(2, 2), (30, 10)])
def test_a_video_is_decoded_and_thinned_but_never_hurried(cli, footage, asked, analysed):
    report = cli.output("bench", footage, "--frames", 4, "--fps", asked)
    assert "768x576" in report and f"4, at {analysed} a second" in report
    assert "learning is not counted" in report
    times = milliseconds(report)
    assert times["decoding"] + times["analysis"] == pytest.approx(times["total"], abs=0.01)


def test_leaves_a_live_stream_after_its_frames_and_keeps_the_password(cli, footage, tmp_path):
    ffmpeg("-i", footage, "-frames:v", 1, tmp_path / "still.jpg")
    camera = MjpegCamera((tmp_path / "still.jpg").read_bytes())
    secret = quote(PASSWORD, safe="")
    try:
        url = f"http://{USER}:{secret}@127.0.0.1:{camera.server_port}/"
        report = cli.output("bench", url, "--frames", 3)
    finally:
        camera.stop()
    assert re.search(r"frames +3,", report) and secret not in report


def test_ends_with_its_input_and_names_the_kernels(cli, tmp_path):
    draw_clutter(tmp_path, 1, Random(1))
    report = cli.output("bench", tmp_path, env=os.environ | {"EGRET_KERNELS": "plain"})
    assert "1, at 10 a second" in report and re.search(r"kernels +plain", report)


def test_failures_name_their_cause(cli, tmp_path):
    assert "absent.mp4" in cli.error("bench", tmp_path / "absent.mp4")
    assert "absent.model" in cli.error("bench", "--model", tmp_path / "absent.model")
    assert "too small" in cli.error("bench", "--min-height", 5)
