"""Cameras that are added through the API and the page."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from cameras import RtspCamera, ffmpeg

pytest_plugins = ["browser"]

NOWHERE = "rtsp://127.0.0.1:1"
CONFIGURED = f"[camera shed]\nsource = {NOWHERE}/shed\n"
GATE = {"zones": [{"name": "gate", "points": [[0, 0], [1, 0], [1, 1]]}]}


@pytest.fixture(scope="module")
def rtsp(footage, tmp_path_factory):
    clip = tmp_path_factory.mktemp("added") / "clip.mp4"
    crop = ["-vf", "crop=512:256:192:128"]
    ffmpeg("-t", 10, "-i", footage, *crop, "-preset", "ultrafast", "-g", 5, clip)
    with RtspCamera(clip) as camera:
        yield camera


def names(daemon):
    return [camera["name"] for camera in daemon.api("cameras")["cameras"]]


def refusal(daemon, path, method, body, status=400):
    return daemon.api(path, method, status, body)["error"]["message"]


def test_a_camera_is_added_renamed_and_removed_beside_the_files(serve):
    daemon = serve(CONFIGURED)
    written = daemon.config.read_bytes()
    added = daemon.api(
        "cameras", "POST", 201, {"name": "porch", "source": f"{NOWHERE}/a", "fps": 2}
    )
    assert (added["name"], added["source"]) == ("porch", NOWHERE)
    daemon.api("cameras/porch/zones", "PUT", body=GATE)
    assert daemon.api("cameras/porch/settings", "PATCH", body={"name": "door"})["name"] == "door"
    daemon.kill()
    daemon.restart()
    assert names(daemon) == ["shed", "door"]
    assert daemon.api("cameras/door/settings")["fps"] == "2"
    assert daemon.api("cameras/door/zones")["zones"][0]["name"] == "gate"

    assert daemon.api("cameras/shed/settings")["read_only"]
    daemon.api("cameras/shed", "DELETE", 409)
    daemon.api("cameras/shed/settings", "PATCH", 409, {"fps": 1})
    daemon.api("cameras/door/settings", "PATCH", 409, {"name": "shed"})
    assert daemon.config.read_bytes() == written

    daemon.reload(CONFIGURED + "[line way]\ncamera = door\npoints = 0,0 1,1\n")
    assert "line way: there is no camera door" in refusal(daemon, "cameras/door", "DELETE", None)
    assert daemon.api("reload") == {"error": None}
    daemon.reload(CONFIGURED)
    daemon.api("cameras/door", "DELETE")
    daemon.restart()
    assert names(daemon) == ["shed"]


def test_added_receivers_follow_a_camera_that_is_renamed_or_removed(serve):
    def cameras():
        return [webhook["camera"] for webhook in daemon.api("webhooks")["webhooks"]]

    daemon = serve(CONFIGURED)
    daemon.api("cameras", "POST", 201, {"name": "porch", "source": NOWHERE})
    for name, camera in {"both": "porch,shed", "one": "porch", "all": None}.items():
        daemon.api(
            "webhooks", "POST", 201, {"name": name, "url": "http://127.0.0.1:1", "camera": camera}
        )
    daemon.api("cameras/porch/settings", "PATCH", body={"name": "door"})
    assert "one alerts of this camera alone" in refusal(daemon, "cameras/door", "DELETE", None)
    daemon.restart()
    assert cameras() == ["door, shed", "door", None]
    daemon.api("webhooks/one", "DELETE")
    daemon.api("cameras/door", "DELETE")
    assert cameras() == ["shed", None]


def test_cameras_that_are_added_at_once_are_all_kept(serve):
    def add(name):
        return daemon.raw("POST", "/api/v1/cameras", body={"name": name, "source": NOWHERE}).status

    daemon = serve()
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(add, "abcda")).count(201) == 4
    assert sorted(names(daemon)) == list("abcd")


def test_passwords_stay_in_and_go_to_no_other_host(serve):
    daemon = serve()
    source = "rtsp://viewer:s3cret@127.0.0.1:1/live?key=s3cret"
    daemon.api("cameras", "POST", 201, {"name": "porch", "source": source})
    told = {"name": "porch", "source": NOWHERE, "user": "viewer", "has_password": True}
    assert daemon.api("cameras/porch/settings") == told | {"read_only": False}
    stored = daemon.token_file.with_name("added.json")
    assert stored.stat().st_mode & 0o077 == 0

    moved = {"source": "rtsp://127.0.0.1:2/live"}
    for path, method in [
        ("cameras/porch/settings", "PATCH"),
        ("test-picture?camera=porch", "POST"),
    ]:
        assert "type the password again" in refusal(daemon, path, method, moved)
    daemon.api("cameras/porch/settings", "PATCH", body={"source": f"{NOWHERE}/other"})
    assert json.loads(stored.read_text())["camera"][0]["password"] == "s3cret"
    daemon.api("cameras/porch/settings", "PATCH", body=moved | {"password": "n3w"})
    assert json.loads(stored.read_text())["camera"][0]["password"] == "n3w"
    assert "s3cret" not in refusal(daemon, "cameras", "POST", '{"password": "s3cret') + daemon.log


def test_bad_settings_and_local_sources_are_refused(serve, footage, tmp_path):
    daemon = serve()
    local = [str(footage), footage.as_uri(), footage.as_uri().replace("file", "FILE"), "a.avi", 7]
    for source in [*local, f"v4l2://{tmp_path}/device", f"{tmp_path}/a://b", "", None]:
        for path in ["cameras", "test-picture"]:
            message = refusal(daemon, path, "POST", {"name": "a", "source": source})
            assert message.startswith("source: "), message
    for key, value in [
        ("model", str(tmp_path / "model")),
        ("name", "a/b"),
        ("name", None),
        ("user", "a\r\nb"),
        ("rotate", 45),
        ("labels", "unicorn"),
        ("fps", []),
    ]:
        body = {"name": "a", "source": NOWHERE, key: value}
        assert f"{key}: " in refusal(daemon, "cameras", "POST", body)
    assert "refused" in refusal(daemon, "test-picture", "POST", {"source": NOWHERE}, 502)
    assert not names(daemon) and not daemon.token_file.with_name("added.json").exists()


def test_a_silent_camera_under_test_holds_nothing_up(serve):
    daemon = serve()
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        body = {"source": f"rtsp://127.0.0.1:{silent.getsockname()[1]}/"}
        pool.submit(daemon.raw, "POST", "/api/v1/test-picture", body=body)
        with silent.accept()[0]:
            daemon.api("cameras", "POST", 201, {"name": "porch", "source": NOWHERE})
            daemon.restart()
    assert names(daemon) == ["porch"]


def test_a_damaged_list_is_named_and_left_alone(serve):
    daemon = serve()
    stored = daemon.token_file.with_name("added.json")
    stored.write_text('{"camera": [')
    body = {"name": "a", "source": NOWHERE}
    assert "added.json is damaged" in refusal(daemon, "cameras", "POST", body)
    assert stored.read_text() == '{"camera": ['


def test_the_page_leads_from_no_camera_to_a_first_alert(serve, rtsp, receiver, page):
    daemon = serve()
    page.log_in(daemon)
    page.click("Add your first camera")
    page.type("Address", "porch.mp4")
    page.click("Test")
    page.find(".problem", "Expected a URL")
    page.type("Address", rtsp.url)
    page.click("Test")
    page.find(".hint", "512×256")
    page.type("Name", "porch")
    page.click("Save")
    page.find("h1", "porch")
    page.find(".box")
    page.click("Set up alerts")
    page.choose("Service", "JSON")
    page.type("Address", receiver.url)
    page.click("Add")
    page.find("h2", "phone")
    for detect in [False, True]:  # so that those in view arrive anew
        daemon.api("cameras/porch", "PATCH", body={"detect": detect})
    daemon.wait_for(lambda: any(body["type"] == "new" for body in receiver.bodies("/")))
    page.click("Remove")
    page.click("Remove", "dialog button")
    page.find("h2", "Alerts go nowhere yet")

    page.go("cameras", "porch")
    page.click("Settings")
    page.type("Name", "door")
    page.click("Save")
    page.find("h1", "door")
    page.find(".toast", "Earlier events and counts keep the name porch")
    daemon.wait_for_state("door", "online")
    page.click("Settings")
    page.click("Remove")
    page.click("Remove", "dialog button")
    page.find("h2", "No cameras yet")
    assert not names(daemon)
