"""Pictures in the formats, and with the faults, that a folder of them has."""

import json
import shutil
import struct
import zlib

import pytest
from cameras import ffmpeg

# A TIFF block whose one tag says: turn it a quarter clockwise.
EXIF = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, 6, 0, 0)
WIDTH, HEIGHT = 512, 256


def still(footage, path, *options, turn=""):
    crop = f"crop={WIDTH}:{HEIGHT}:192:128,format=rgb24{turn}"
    ffmpeg("-i", footage, "-frames:v", 1, "-vf", crop, *options, path)
    return path.read_bytes()


def tagged_png(png):
    chunk = b"eXIf" + EXIF
    return png[:33] + struct.pack(">I30sI", len(EXIF), chunk, zlib.crc32(chunk)) + png[33:]


def tagged_webp(webp):
    sides = (HEIGHT - 1).to_bytes(3, "little") + (WIDTH - 1).to_bytes(3, "little")
    body = b"WEBPVP8X" + struct.pack("<II", 10, 8) + sides + webp[12:]
    body += b"EXIF" + struct.pack("<I", len(EXIF)) + EXIF
    return b"RIFF" + struct.pack("<I", len(body)) + body


@pytest.mark.parametrize(
    "name, options, tag", [("b.png", [], tagged_png), ("b.webp", ["-lossless", 1], tagged_webp)]
)
def test_an_exif_orientation_is_obeyed(cli, footage, tmp_path, name, options, tag):
    still(footage, tmp_path / "a.png")
    sideways = still(footage, tmp_path / name, *options, turn=",transpose=cclock")
    (tmp_path / name).write_bytes(tag(sideways))
    upright, turned = map(json.loads, cli.output("detect", tmp_path).splitlines())
    assert turned["detections"] == upright["detections"] != []


def test_unreadable_pictures_are_reported_and_the_rest_are_read(cli, footage, tmp_path):
    (tmp_path / "1.jpg").write_text("not a picture")
    still(footage, tmp_path / "2.jpg")
    webp = still(footage, tmp_path / "4.webp")
    (tmp_path / "3.webp").write_bytes(webp[: len(webp) // 2])
    (tmp_path / "5.png").touch()
    result = cli.run("detect", ".", cwd=tmp_path, status=1)
    frames = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["frame"], each["camera"]) for each in frames] == [(2, "./2.jpg"), (4, "./4.webp")]
    *skipped, summary = result.stderr.splitlines()
    assert [line.split(": ")[1] for line in skipped] == ["./1.jpg", "./3.webp", "./5.png"]
    assert summary == "egret: 3 of the 5 pictures could not be read"


def test_a_program_away_from_its_model_says_how_to_name_one(cli, egret, footage, tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    moved = type(cli)(shutil.copy(egret, tmp_path / "a/b"))
    assert "--model" in moved.error("detect", footage)
    assert "--model" in moved.error("bench")
