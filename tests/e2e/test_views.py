"""State follows what a camera looks at, and not its name or address."""

import hashlib
import json
import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cameras import ffmpeg
from conftest import ROOT
from history import listed

RELEASED = Path(__file__).parents[1] / "fixtures/version-0.1.0"
GATE = {"zones": [{"name": "gate", "points": [[0, 0], [1, 0], [1, 1]]}]}


@pytest.fixture(scope="module")
def clips(footage, tmp_path_factory):
    """Two parts of one scene, and the first again: later, smaller and darker."""
    folder = tmp_path_factory.mktemp("views")
    for name, start, filters in [
        ("yard", 0, "crop=512:288:200:100"),
        ("yard-again", 20, "crop=512:288:200:100,scale=384:216,eq=brightness=-0.1"),
        ("street", 0, "crop=512:288:0:0"),
    ]:
        ffmpeg(
            "-ss", start, "-t", 2, "-i", footage, "-vf", filters, "-q:v", 4, folder / f"{name}.avi"
        )
    return folder


@pytest.fixture
def web_server():
    """Serves a folder on a port of its own, and gives the URL."""
    with ExitStack() as stack:

        def start(folder):
            handler = partial(SimpleHTTPRequestHandler, directory=folder)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=[0.05]).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


def camera(name, source):
    loop = "loop = true\n" if isinstance(source, Path) else ""
    return f"[camera {name}]\nsource = {source}\n{loop}update_interval = 0\nmin_height = 120\n"


def mark(daemon, name):
    daemon.api(f"cameras/{name}", "PATCH", body={"detect": False})
    daemon.api(f"cameras/{name}/zones", "PUT", body=GATE)


def is_marked(daemon, name):
    return bool(daemon.api(f"cameras/{name}/zones")["zones"])


def wait_until_known(daemon, count):
    """Until so many views have a perceptual hash on the disk."""
    path = daemon.token_file.with_name("views.json")
    daemon.wait_for(
        lambda: path.exists()
        and sum(bool(view["signatures"]) for view in json.loads(path.read_text())) == count
    )


def test_it_follows_a_rename_and_stays_with_its_channel(serve):
    first, second = "rtsp://127.0.0.1:1/channel1", "rtsp://127.0.0.1:1/channel2"
    daemon = serve(camera("porch", first) + camera("shed", second))
    mark(daemon, "porch")
    daemon.reload(camera("shed", first.replace("//", "//ann:secret@")) + camera("porch", second))
    assert is_marked(daemon, "shed") and not daemon.camera("shed")["detect"]
    assert not is_marked(daemon, "porch") and daemon.camera("porch")["detect"]
    assert (
        "camera shed: it has the same source, so it keeps the state of camera porch" in daemon.log
    )

    daemon.configure(camera("shed", "rtsp://127.0.0.1:1/channel3?key=secret"))
    daemon.restart()
    assert not is_marked(daemon, "shed") and "starts afresh" in daemon.log
    daemon.reload(camera("door", first))
    assert is_marked(daemon, "door")
    assert "secret" not in daemon.token_file.with_name("views.json").read_text()


def test_bare_sources_keep_their_own(serve, clips):
    daemon = serve(sources=[clips / "yard.avi", clips / "street.avi"])
    mark(daemon, "cam1")
    daemon.command.remove(clips / "yard.avi")
    daemon.restart()
    assert daemon.camera("cam1")["detect"] and not is_marked(daemon, "cam1")


def test_the_picture_decides_when_the_source_changes(serve, clips):
    daemon = serve(camera("porch", clips / "yard.avi"))
    mark(daemon, "porch")
    wait_until_known(daemon, 1)
    daemon.reload(camera("porch", clips / "street.avi"))
    wait_until_known(daemon, 2)
    assert not is_marked(daemon, "porch")
    daemon.reload(camera("porch", clips / "yard-again.avi"))
    daemon.wait_for(lambda: is_marked(daemon, "porch"))
    assert "camera porch: its picture matches" in daemon.log


def test_a_new_address_keeps_the_model_unless_it_shows_something_else(serve, clips, web_server):
    def url(clip, path="stream.avi"):
        folder = clips / clip
        folder.mkdir(exist_ok=True)
        shutil.copy(clips / f"{clip}.avi", folder / path)
        return f"{web_server(folder)}/{path}"

    learning = camera("porch", url("yard")).replace("0\nmin_height = 120", "5\nmin_height = 60")
    daemon = serve(learning)
    daemon.wait_for_camera("porch", lambda camera: camera["model_version"] > 1)
    mark(daemon, "porch")
    wait_until_known(daemon, 1)

    daemon.configure(camera("porch", url("yard-again")))
    daemon.restart()
    assert is_marked(daemon, "porch")
    daemon.wait_for(lambda: "its picture matches" in daemon.log)
    assert daemon.camera("porch")["model_version"] > 1

    daemon.reload(camera("porch", url("street")))
    daemon.wait_for(lambda: "starts afresh" in daemon.log)
    assert not is_marked(daemon, "porch") and daemon.camera("porch")["model_version"] == 1

    daemon.reload(camera("porch", url("yard-again", "substream.avi")))
    daemon.wait_for(lambda: is_marked(daemon, "porch"))


def test_cameras_that_swap_addresses_swap_state(serve, clips, web_server, tmp_path):
    def show(first, second):
        shutil.copy(clips / f"{first}.avi", tmp_path / "a/stream.avi")
        shutil.copy(clips / f"{second}.avi", tmp_path / "b/stream.avi")

    settings = ""
    for name in "ab":
        (tmp_path / name).mkdir()
        settings += camera(name, f"{web_server(tmp_path / name)}/stream.avi")
    show("yard", "street")
    daemon = serve(settings)
    mark(daemon, "a")
    wait_until_known(daemon, 2)
    daemon.stop()
    show("street", "yard")
    daemon.restart()
    daemon.wait_for(lambda: is_marked(daemon, "b") and not is_marked(daemon, "a"))


def test_what_version_0_1_0_stored_opens_whole(serve, tmp_path):
    """`told.json` is what that version's API said. The learned folder is named as it would be."""
    told = json.loads((RELEASED / "told.json").read_text())
    storage = shutil.copytree(RELEASED / "storage", tmp_path / "state/egret")
    checksum = int.from_bytes((ROOT / "models/person").read_bytes()[12:16], "little")
    name = hashlib.sha256(f"{checksum:08x} scene rtsp://127.0.0.1:1".encode()).hexdigest()[:12]
    (storage / "learned/porch/ID").rename(storage / "learned/porch" / name)

    settings = "[storage]\nkeep_days = 36500\n" + camera("porch", "rtsp://127.0.0.1:1/")
    daemon = serve(settings)
    assert listed(daemon) == told["events"]
    assert listed(daemon, "detections") == told["detections"]
    daemon.reload(settings.replace("porch", "door"))
    assert daemon.api("cameras/door/zones")["zones"] == told["zones"]
    seen = daemon.camera("door")
    assert seen["paused"] and seen["model_version"] == told["model_version"]
    assert "set aside" not in daemon.log
    assert (
        daemon.api("cameras/door/learner/rollback", "POST", 202)["model_version"]
        == seen["model_version"] + 1
    )
