"""However the same footage is stored, egret detect finds the same people in it."""

import json
import math
import subprocess

import pytest
from cameras import RtspCamera, ffmpeg

FRAMES = 6
SURE = 0.9  # the confidence of those who must be found again
SLACK = 0.12  # between a person's two boxes, in heights

H264 = "-c:v libx264 -preset superfast -crf 12"
H265 = "-c:v libx265 -preset ultrafast -crf 12 -x265-params log-level=none"
MJPEG = "-c:v mjpeg -q:v 2 -huffman default"  # RTP cannot carry other tables
SOUND_FIRST = "-f lavfi -i sine=d=1 -map 1 -map 0"

ENCODINGS = {
    "h264.mp4": H264,
    "h264.mkv": H264,
    "h264.avi": H264,
    "h264.ts": H264,
    "h265.mp4": H265,
    "h265.mkv": H265,
    "h265.ts": H265,
    "mjpeg.avi": MJPEG,
    "mjpeg.mkv": MJPEG,
    "sound-first.mp4": f"{SOUND_FIRST} {H264}",
    "sound-first.ts": f"{SOUND_FIRST} {H264}",
    "odd.avi": f"{MJPEG} -vf format=yuvj444p,crop=iw-1:ih-3:0:0 -pix_fmt yuvj420p",
    "unaligned.mp4": f"{H264} -vf crop=iw-6:ih-2:0:0",
    "grey.mp4": f"{H264} -pix_fmt gray",
    "grey.mkv": f"{H265} -pix_fmt gray",
    "422.mp4": f"{H264} -pix_fmt yuv422p",
    "444.mp4": f"{H264} -pix_fmt yuv444p",
    "444.avi": f"{MJPEG} -pix_fmt yuvj444p",
    "ten-bit.mp4": f"{H265} -pix_fmt yuv420p10le",
    "full-range.mp4": f"{H264} -pix_fmt yuvj420p",
    "uneven-rate.mkv": f"{H264} -vf settb=1/1000,setpts=N*(N+5)*10 -vsync vfr -enc_time_base 0.001",
    "turned-90.mp4": f"{H264} -vf transpose=clock",
    "turned-180.mp4": f"{H264} -vf hflip,vflip",
    "turned-270.mp4": f"{H264} -vf transpose=cclock",
    "%d.jpg": "-q:v 2",
    "%d.png": "",
}


@pytest.fixture(scope="module")
def original(footage, tmp_path_factory):
    """Two walkers, without loss."""
    path = tmp_path_factory.mktemp("formats") / "original.y4m"
    ffmpeg("-i", footage, "-vf", "crop=320:240:420:120", "-frames:v", FRAMES, path)
    return path


def people_in(cli, location):
    """The detections of each frame, by its number."""
    lines = cli.output("detect", location, "--no-track", "--threshold", 0.5).splitlines()
    return {frame["frame"]: frame["detections"] for frame in map(json.loads, lines)}


@pytest.fixture(scope="module")
def reference(cli, original):
    frames = people_in(cli, original)
    for people in frames.values():
        assert sum(each["confidence"] >= SURE for each in people) >= 2
    return frames


def tagging(path, degrees):
    """The arguments that copy a video with a rotation tag, which changed in FFmpeg 6."""
    if b"-display_rotation" in subprocess.check_output(["ffmpeg", "-v", "error", "-h", "long"]):
        return ["-display_rotation", degrees, "-i", path, "-c", "copy"]
    return ["-i", path, "-c", "copy", "-metadata:s:v", f"rotate={degrees}"]


def encode(original, name, folder):
    """Returns the video, or the folder of pictures."""
    path = folder / name
    ffmpeg("-i", original, *ENCODINGS[name].split(), path)
    if name.startswith("turned"):
        ffmpeg(*tagging(path, path.stem.split("-")[1]), path := folder / "tagged.mp4")
    return folder if "%d" in name else path


def landmarks(box):
    return box["x"] + box["w"] / 2, box["y"] + box["h"] / 2, box["h"] / 2


def assert_found_again(people, others):
    for box in (each["box"] for each in people if each["confidence"] >= SURE):
        gaps = [math.dist(landmarks(box), landmarks(other["box"])) for other in others]
        assert min(gaps, default=math.inf) < SLACK * box["h"], (box, others)


def assert_same_people(frames, reference):
    for number, people in frames.items():
        assert_found_again(reference[number], people)
        assert_found_again(people, reference[number])


@pytest.mark.parametrize("name", ENCODINGS)
def test_the_same_people_are_found(cli, original, reference, tmp_path, name):
    (tmp_path / "plain").mkdir()
    place = encode(original, name, tmp_path / "plain")
    place = place.rename(tmp_path / f"cour d'été #1, 100%25 sûr?{place.suffix}")
    frames = people_in(cli, place)
    assert frames.keys() == reference.keys()
    assert_same_people(frames, reference)


@pytest.mark.parametrize("name", ["h264.mp4", "h265.mp4", "mjpeg.avi"])
def test_the_same_people_are_found_over_rtsp(cli, original, reference, tmp_path, name):
    """A live stream drops frames for a slow reader, but never its last."""
    with RtspCamera(encode(original, name, tmp_path)) as camera:
        frames = people_in(cli, camera.url)
    assert FRAMES in frames
    assert_same_people(frames, reference)
