"""People are still found in pictures that are squeezed, small, far apart in time, or of homes."""

import json
import subprocess

import pytest
from homes.score import iou, score, tracked_boxes

pytestmark = pytest.mark.unsanitized

FRAMES = 100


def convert(footage, path, filters, frames=FRAMES):
    command = ["ffmpeg", "-v", "error", "-i", footage, "-frames", str(frames), "-vf", filters]
    subprocess.run([*command, "-preset", "ultrafast", "-crf", "20", path], check=True)
    return path


def detect(cli, video, *flags):
    return tracked_boxes(map(json.loads, cli.output("detect", video, *flags).splitlines()))


@pytest.fixture(scope="module")
def people(cli, footage, tmp_path_factory):
    """What the cascade finds in the footage as it is."""
    return detect(cli, convert(footage, tmp_path_factory.mktemp("plain") / "a.mp4", "null"))


@pytest.fixture
def yolox(data):
    return data / "peers/yolox_nano.onnx"


def share_found(people, found, across, down):
    scale = (across, down, across, down)
    hits = [
        any(iou([s * v for s, v in zip(scale, person)], box) > 0.4 for box in found[frame])
        for frame in range(10, FRAMES)
        for person in people[frame]
    ]
    assert len(hits) > 300
    return sum(hits) / len(hits)


def test_tagged_wide_pixels_are_stretched_for_the_cascade(cli, footage, people, tmp_path):
    video = convert(footage, tmp_path / "a.mp4", "setsar=1,scale=iw/2:ih")
    assert share_found(people, detect(cli, video), 0.5, 1) > 0.9


def test_an_untagged_half_width_mode_is_stretched_for_the_teacher(
    cli, footage, people, yolox, tmp_path
):
    video = convert(footage, tmp_path / "a.mp4", "scale=640:720,setsar=1")
    found = detect(cli, video, "--teacher", yolox)
    assert share_found(people, found, 640 / 768, 720 / 576) > 0.8


def test_a_small_substream_needs_no_setting(cli, footage, people, yolox, tmp_path):
    video = convert(footage, tmp_path / "a.mp4", "scale=352:288,setsar=1")
    assert share_found(people, detect(cli, video, "--teacher", yolox), 352 / 768, 0.5) > 0.75


@pytest.mark.parametrize("taught", [False, True])
def test_one_frame_a_second_gives_tracks(cli, footage, request, tmp_path, taught):
    teacher = request.getfixturevalue("yolox") if taught else "none"
    found = detect(cli, convert(footage, tmp_path / "a.mp4", "fps=1", 20), "--teacher", teacher)
    assert all(len(found[frame]) >= 2 for frame in range(4, 21))


@pytest.mark.parametrize(
    "clip", ["door-ambianic", "chair-bend", "garden-dark", "lobby-sofa", "chimps", "cars-overhead"]
)
def test_a_home_cameras_visit_is_found_once_and_nothing_else(cli, data, yolox, clip):
    """Loosely, since the network's arithmetic differs from one processor to another."""
    found = cli.output("detect", data / "homes" / clip / "video.mp4", "--teacher", yolox)
    frames = [json.loads(line) for line in found.splitlines()]
    tracks = {each["track"] for frame in frames for each in frame["detections"]} - {None}
    labelled = range(10, len(frames) + 1, 5)
    recall, false = score(data / "homes" / clip / "gt.txt", tracked_boxes(frames), labelled)
    assert not tracks if recall is None else recall >= 80 and false <= 10 and len(tracks) <= 2
