"""Which networks can be a teacher, and `egret download`."""

import hashlib
import json
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from networks import LAYOUTS, network, patches

PATCHES = {"person": (40, 60, 48, 112), "car": (160, 140, 112, 64), "dog": (200, 30, 72, 64)}


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    colours = zip(["red", "blue", "0x00ff00"], PATCHES.values())
    moves = [(colour, f"{w}x{h}", x, y) for colour, (x, y, w, h) in colours]
    return patches(tmp_path_factory.mktemp("picture") / "patches.png", 1, *moves)


def boxes(cli, picture, teacher, *options):
    found = json.loads(cli.output("detect", picture, "--teacher", teacher, *options))["detections"]
    assert len({each["label"] for each in found}) == len(found)
    return {each["label"]: tuple(each["box"].values()) for each in found}


@pytest.mark.parametrize("side", [None, 352])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_right_boxes_and_labels(cli, picture, tmp_path, layout, side):
    teacher = network(tmp_path / "net.onnx", layout, side)
    found = boxes(cli, picture, teacher, "--labels", "person, Car,dog")
    assert found == {label: pytest.approx(box, abs=4) for label, box in PATCHES.items()}


def test_the_default_is_people_alone(cli, picture, tmp_path):
    assert set(boxes(cli, picture, network(tmp_path / "net.onnx"))) == {"person"}


def test_a_list_beside_the_network_names_its_classes(cli, picture, tmp_path):
    teacher = network(tmp_path / "net.onnx", names=None)
    assert f"list them in {tmp_path}/net.txt" in cli.error("detect", picture, "--teacher", teacher)
    (tmp_path / "net.txt").write_bytes("\ufeff0 Fox\r\n1 Müll van \r\n\r\n2 hen".encode())
    found = boxes(cli, picture, teacher, "--labels", "müll van")
    assert found == {"müll van": pytest.approx(PATCHES["car"], abs=4)}
    refusal = cli.error("detect", picture, "--teacher", teacher, "--labels", "car")
    assert "no class 'car'; it knows fox, müll van, hen" in refusal


def truncated(path):
    whole = network(path).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])


MISFITS = {
    "after NMS": (
        partial(network, finish=lambda g, rows: g.Slice(rows, [0, 0], [100, 6], [1, 2])),
        "its output is [1, 100, 6]",
    ),
    "a list of boxes": (
        partial(network, finish=lambda g, rows: g.Reshape(rows, [-1, 8])),
        "without non-maximum suppression",
    ),
    "YOLOv5's three anchors": (
        partial(network, side=352, finish=lambda g, rows: g.Concat(rows, rows, rows, axis=1)),
        "at 352x352 its output is [1, 7623, 8]",
    ),
    "garbage": (lambda path: path.write_bytes(bytes(range(256)) * 9), "not an ONNX network"),
    "empty": (lambda path: path.touch(), "not an ONNX network"),
    "truncated": (truncated, "not an ONNX network"),
    "missing": (lambda path: None, "No such file"),
    "a pipe": (os.mkfifo, "must be a file"),
    "huge": (lambda path: (path.touch(), os.truncate(path, 1 << 30)), "at most 512 MB"),
}


@pytest.mark.parametrize("misfit", MISFITS)
def test_a_misfit_is_refused_with_the_reason(cli, picture, tmp_path, misfit):
    make, reason = MISFITS[misfit]
    make(path := tmp_path / "net.onnx")
    refusal = cli.error("detect", picture, "--teacher", path)
    assert reason in refusal and str(path) in refusal


def test_bench_counts_the_teacher(cli, tmp_path):
    teacher = network(tmp_path / "net.onnx")
    assert "\nteacher " in cli.output("bench", "--frames", 5, "--teacher", teacher)
    assert "\nteacher " not in cli.output("bench", "--frames", 5, "--teacher", "none")


@pytest.fixture
def mirror(tmp_path):
    """The URL and the bytes of a network on loopback."""
    (folder := tmp_path / "mirror").mkdir()
    content = network(folder / "net.onnx").read_bytes()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/net.onnx", content
        server.shutdown()


def test_download_saves_only_the_pinned_file(cli, mirror, tmp_path):
    url, content = mirror
    digest, path = hashlib.sha256(content).hexdigest(), tmp_path / "yolox_nano.onnx"
    local = {"cwd": tmp_path, "env": os.environ | {"no_proxy": "127.0.0.1"}}

    assert f"{digest}, not c789161ed43c" in cli.error("download", "--url", url, **local)
    assert "404" in cli.error("download", "--url", url + "x", "--sha256", digest, **local)
    assert not path.exists()

    settings = cli.output("download", "--url", url, "--sha256", digest, **local)
    assert settings == f"[teacher]\nmodel = {path}\n" and path.read_bytes() == content
    assert cli.output("download", "--url", url + "x", "--sha256", digest, **local) == settings
    assert "stays as it is" in cli.error("download", "--url", url, **local)
    assert path.read_bytes() == content
