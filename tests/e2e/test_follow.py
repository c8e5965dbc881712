"""egret follow, on real footage."""

import json
import shutil
import subprocess

import pytest

from cameras import ffmpeg

FRAMES = 12
WALKER = "258,218,36,90"


@pytest.fixture(scope="module")
def clip(footage, tmp_path_factory):
    path = tmp_path_factory.mktemp("follow") / "walkers.avi"
    ffmpeg("-i", footage, "-frames:v", FRAMES, "-c", "copy", path)
    return path


@pytest.fixture(scope="module")
def stills(clip):
    """Three of the clip's frames, of an odd size."""
    folder = clip.with_name("stills")
    folder.mkdir()
    ffmpeg("-i", clip, "-frames:v", 3, "-vf", "format=rgb24,crop=401:333:0:0", folder / "%d.png")
    return folder


def follow(cli, source, *arguments):
    result = cli.run("follow", source, "--box", WALKER, "--format", "mot", *arguments)
    assert not result.stderr
    return [[float(word) for word in line.split(",")] for line in result.stdout.splitlines()]


def colours_at(path, x, y):
    """The red, green and blue of one pixel in every frame."""
    crop = f"format=rgb24,crop=1:1:{x}:{y}"
    decode = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-vf", crop, "-vsync", "passthrough"]
    pixels = subprocess.check_output([*decode, "-f", "rawvideo", "-"])
    return list(zip(pixels[0::3], pixels[1::3], pixels[2::3]))


def assert_box_is_drawn(path):
    red, green, blue = colours_at(path, 258, 260)[0]
    assert green > 180 and max(red, blue) < 100


@pytest.mark.parametrize("method", ["gob", "ob"])
def test_it_ends_on_the_walker_whom_the_detector_sees_there(cli, clip, method):
    rows = follow(cli, clip, "--method", method)
    assert [row[:2] for row in rows] == [[frame + 1, 1] for frame in range(FRAMES)]
    assert rows[0][2:7] == [258, 218, 36, 90, 1]
    x, y, w, h, confidence = rows[-1][2:7]
    assert abs(x + w / 2 - 336) < 10 and abs(y + h / 2 - 249) < 12 and 0 < confidence <= 1


def test_json_and_stats_agree_with_mot(cli, clip, tmp_path):
    out, stats = tmp_path / "out", tmp_path / "stats"
    assert not cli.output("follow", clip, "--box", WALKER, "-o", out, "--stats", stats)
    frames = [json.loads(line) for line in out.read_text().splitlines()]
    for frame, row in zip(frames, follow(cli, clip), strict=True):
        assert list(frame["detections"][0]["box"].values()) == pytest.approx(row[2:6], abs=0.011)
    totals = json.loads(stats.read_text())
    assert totals["frames"] == FRAMES and totals["hot_seconds"] > 0


def test_a_hidden_object_has_a_row_with_no_confidence(cli, clip, tmp_path):
    hidden = tmp_path / "hidden.y4m"
    curtain = "drawbox=200:150:200:200:gray:fill:enable='between(n,4,6)'"
    ffmpeg("-i", clip, "-vf", curtain, hidden)
    lost = [row[0] for row in follow(cli, hidden) if row[6] == 0]
    assert lost == [5, 6, 7]


@pytest.mark.parametrize("name", ["100% drawn.mp4", "drawn.MKV"])
def test_annotate_writes_every_frame_to_a_video(cli, clip, tmp_path, name):
    follow(cli, clip, "--annotate", tmp_path / name)
    assert len(colours_at(tmp_path / name, 0, 0)) == FRAMES
    assert_box_is_drawn(tmp_path / name)


def test_annotate_takes_pictures_of_an_odd_size(cli, stills, tmp_path):
    follow(cli, stills, "--annotate", tmp_path / "drawn")
    names = sorted(path.name for path in (tmp_path / "drawn").iterdir())
    assert names == ["000001.jpg", "000002.jpg", "000003.jpg"]
    assert_box_is_drawn(tmp_path / "drawn" / names[0])
    follow(cli, stills / "1.png", "--annotate", tmp_path / "one.png")
    assert_box_is_drawn(tmp_path / "one.png")
    follow(cli, stills, "--annotate", tmp_path / "all.mov")
    assert len(colours_at(tmp_path / "all.mov", 0, 0)) == 3


def test_annotate_reports_a_full_disk(cli, clip, tmp_path):
    (tmp_path / "full.mp4").symlink_to("/dev/full")
    arguments = ["--annotate", tmp_path / "full.mp4", "-o", tmp_path / "out"]
    assert "No space left" in cli.error("follow", clip, "--box", WALKER, *arguments)


@pytest.mark.parametrize(
    "name, message",
    [
        (".", "holds the input"),
        ("1.png", "would overwrite"),
        ("../drawn.png", "only one frame"),
        ("../drawn.wmv", ".mp4, .mov or .mkv"),
        ("../missing/drawn.mp4", "No such file"),
    ],
)
def test_annotate_refuses_before_it_writes(cli, stills, tmp_path, name, message):
    copy = shutil.copytree(stills, tmp_path / "input")
    assert message in cli.error("follow", copy, "--box", WALKER, "--annotate", copy / name)
    assert len(list(tmp_path.rglob("*"))) == 4
    assert (copy / "1.png").read_bytes() == (stills / "1.png").read_bytes()


@pytest.mark.parametrize(
    "box, status, message",
    [
        ("1,2,3", 2, "four numbers"),
        ("1,two,30,40", 2, "Y of --box"),
        ("1,2,0,40", 2, "W of --box"),
        ("1,2,30,nan", 2, "H of --box"),
        ("900,2,30,40", 1, "outside the frame, which is 401x333"),
    ],
)
def test_a_bad_box_spares_the_output(cli, stills, tmp_path, box, status, message):
    out = tmp_path / "out"
    out.write_text("kept")
    assert message in cli.error("follow", stills, "--box", box, "-o", out, status=status)
    assert out.read_text() == "kept"
