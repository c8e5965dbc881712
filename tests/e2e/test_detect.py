"""egret detect, with the shipped model on real footage."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cameras import ffmpeg

FRAMES = 20


@pytest.fixture(scope="module")
def clip(footage, tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "cour d'été #1.avi"
    ffmpeg("-i", footage, "-frames:v", FRAMES, "-c", "copy", path)
    return path


@pytest.fixture(scope="module")
def still(clip):
    """The clip's first frame."""
    path = clip.with_name("still.jpg")
    ffmpeg("-i", clip, "-frames:v", 1, "-q:v", 2, path)
    return path


@pytest.fixture(scope="module")
def detect(cli):
    """Runs the command, and returns its frames."""

    def run(*arguments, **options):
        lines = cli.output("detect", *arguments, **options).splitlines()
        return [json.loads(line) for line in lines]

    return run


@pytest.fixture(scope="module")
def frozen(detect, clip):
    return detect(clip)


def centres(frame):
    boxes = (each["box"] for each in frame["detections"])
    return [(box["x"] + box["w"] / 2, box["y"] + box["h"] / 2) for box in boxes]


def assert_finds_the_three_walkers(frame):
    for x, y in [(275, 263), (515, 195), (655, 282)]:
        assert any(abs(x - u) < 12 and abs(y - v) < 15 for u, v in centres(frame)), (x, y)


def test_finds_people_in_every_frame_of_a_video(frozen):
    assert [frame["frame"] for frame in frozen] == list(range(1, FRAMES + 1))
    assert_finds_the_three_walkers(frozen[0])
    for frame in frozen:
        assert frame["model_version"] == 1 and 2 <= len(frame["detections"]) <= 8
        for each in frame["detections"]:
            assert each["label"] == "person" and 0.5 <= each["confidence"] <= 1


def test_finds_the_same_people_in_a_picture_in_any_locale(detect, still):
    (frame,) = detect(still, "--scan", "full", "--no-track", env=os.environ | {"LC_ALL": "C"})
    assert_finds_the_three_walkers(frame)


def test_a_folder_is_read_in_byte_order_whatever_the_sizes(detect, still, tmp_path):
    shutil.copy(still, tmp_path / "é.jpg")
    ffmpeg("-i", still, "-vf", "scale=1:1", tmp_path / "a2.png")
    ffmpeg("-i", still, "-vf", "scale=33:17", tmp_path / "a10.png")
    (tmp_path / "notes.txt").write_text("not a picture")
    frames = detect(".", cwd=tmp_path)
    assert [frame["camera"] for frame in frames] == ["./a10.png", "./a2.png", "./é.jpg"]
    assert [bool(frame["detections"]) for frame in frames] == [False, False, True]


def test_the_threshold_only_filters_and_mot_says_the_same(cli, clip, frozen):
    lines = cli.output("detect", clip, "--format", "mot", "--threshold", 0).splitlines()
    rows = [[float(cell) for cell in line.split(",")] for line in lines]
    reported = [(frame["frame"], each) for frame in frozen for each in frame["detections"]]
    assert len(rows) > len(reported)
    for row, (frame, each) in zip((row for row in rows if row[6] >= 0.7), reported, strict=True):
        expected = [
            frame,
            each["track"] or -1,
            *each["box"].values(),
            each["confidence"],
            -1,
            -1,
            -1,
        ]
        assert row == pytest.approx(expected, abs=0.011)


def test_fps_thins_frames_and_keeps_their_numbers(detect, clip):
    assert [frame["frame"] for frame in detect(clip, "--fps", 2)] == [1, 6, 11, 16]


@pytest.mark.parametrize("method", ["scene", pytest.param("paper", marks=pytest.mark.unsanitized)])
def test_learning_is_causal_repeatable_and_counted(detect, footage, tmp_path, method):
    clip = tmp_path / "clip.avi"
    ffmpeg("-i", footage, "-frames:v", 30, "-c", "copy", clip)
    flags = [clip, "--learn", "--method", method, "--update-interval"]
    frames = detect(*flags, 5, "--stats", tmp_path / "stats.json")
    unlearned = detect(*flags, 0)
    assert frames == detect(*flags, 5)
    assert frames[:5] == unlearned[:5]
    assert frames[-1]["model_version"] > 1 and unlearned[-1]["model_version"] == 1

    stats = json.loads((tmp_path / "stats.json").read_text())
    assert (stats["frames"], stats["updates"]) == (30, 6)
    assert stats["hot_seconds"] > 0 and stats["update_seconds"] > 0


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("size", ["640:480", "720:540"])
def test_the_decoder_gives_the_pixels_that_ffmpeg_does(cli, footage, tmp_path, codec, size):
    """Its buffers are padded, and are read where they lie."""
    coded, raw = tmp_path / "clip.mp4", tmp_path / "clip.y4m"
    quick = ["-preset", "ultrafast", "-x265-params", "log-level=none"]
    ffmpeg("-i", footage, "-frames:v", 15, "-vf", f"scale={size}", "-c:v", codec, *quick, coded)
    ffmpeg("-i", coded, raw)
    found = [cli.output("detect", clip, "--format", "mot") for clip in (coded, raw)]
    assert found[0] and found[0] == found[1]


def test_an_export_goes_on_from_what_was_learned(cli, detect, footage, tmp_path):
    clip, learned, again = tmp_path / "clip.avi", tmp_path / "learned", tmp_path / "again"
    ffmpeg("-i", footage, "-frames:v", 40, "-c", "copy", clip)
    detect(clip, "--learn", "--update-interval", 20, "--export", learned)
    assert detect(clip, "--model", learned, "--export", again) != detect(clip)
    assert again.read_bytes() == learned.read_bytes()
    assert "again" in cli.error("detect", clip, "--model", again, "--export", again)
    assert "motion" in cli.error("detect", clip, "--without", "cascade,nose", status=2)


@pytest.mark.parametrize("name", ["missing.mp4", "missing.png", "text.mp4", "text.png", "empty"])
def test_bad_input_is_named_and_spares_the_output(cli, tmp_path, name):
    (tmp_path / "empty").mkdir()
    for file in ("text.mp4", "text.png", "found.txt"):
        (tmp_path / file).write_text("precious\n" * 100)
    assert name in cli.error("detect", name, "-o", "found.txt", cwd=tmp_path)
    assert (tmp_path / "found.txt").read_text() == "precious\n" * 100


@pytest.mark.parametrize("flag", ["-o", "--stats"])
@pytest.mark.parametrize("scheme", ["path", "uri"])
def test_the_input_is_never_overwritten(cli, clip, tmp_path, flag, scheme):
    size = clip.stat().st_size
    (tmp_path / "link").symlink_to(clip)
    location = clip.as_uri() if scheme == "uri" else clip
    assert "would overwrite" in cli.error("detect", location, flag, tmp_path / "link")
    assert clip.stat().st_size == size


@pytest.mark.parametrize("flags", ["-o /dev/full", "--format mot -o /dev/full"])
def test_a_full_disk_is_reported(cli, still, flags):
    assert "/dev/full: No space left" in cli.error("detect", still, *flags.split())


def test_a_full_standard_output_is_reported(cli, still):
    with open("/dev/full", "w") as full:
        assert "standard output: No space left" in cli.error("detect", still, stdout=full)


@pytest.fixture
def stream(still):
    """The URL of an MJPEG camera that shows the still until the test is over."""
    picture, over = still.read_bytes(), threading.Event()
    head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                while not over.wait(0.05):
                    self.wfile.write(head + picture + b"\r\n")

    with HTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        over.set()


def interrupt(egret, *arguments):
    """Presses Ctrl-C after the first frame. Returns the status, the frames and the messages."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([egret, "detect", *arguments], **pipes) as process:
        lines = [process.stdout.readline()]
        process.send_signal(signal.SIGINT)
        lines += process.stdout
        messages = process.stderr.read()
    return process.returncode, [json.loads(line) for line in lines], messages


def test_ctrl_c_ends_a_stream_cleanly(egret, stream, tmp_path):
    status, frames, messages = interrupt(egret, stream, "--stats", tmp_path / "stats.json")
    assert (status, messages) == (0, "")
    assert json.loads((tmp_path / "stats.json").read_text())["frames"] == len(frames)


def test_a_closed_pipe_leaves_an_annotated_video_that_plays(egret, footage, tmp_path):
    film, pipes = tmp_path / "seen.mp4", {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([egret, "detect", footage, "--annotate", film], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"cannot write standard output" in process.stderr.read()
    assert process.returncode == 1
    ffmpeg("-i", film, "-f", "null", "-")


def test_ctrl_c_on_a_file_is_a_failure(egret, footage):
    status, frames, messages = interrupt(egret, footage)
    assert status == 1 and "interrupted" in messages and len(frames) < 795
