"""ONVIF, against a mock.

Discovery multicasts, so these tests run only in a network namespace that has nothing but loopback.
The first test makes one, and runs the others in it.
"""

import os
import subprocess
import sys

import pytest
from cameras import PASSWORD, USER
from onvif_camera import MEDIA, MEDIA2, OnvifCamera
from test_added_cameras import rtsp  # noqa: F401
from test_openapi import Inspector

pytest_plugins = ["browser"]

MAIN = "rtsp://127.0.0.1:1/live?channel=1&subtype=0"
INSIDE = "EGRET_OWN_NAMESPACE"
NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c"]
NAMESPACE += ['ip link set lo up multicast on && exec "$@"', "sh"]


def routed_interfaces():
    """Loopback is not among them."""
    listed = subprocess.check_output(["ip", "-oneline", "address"], text=True)
    return {line.split()[1] for line in listed.splitlines()} - {"lo"}


if INSIDE not in os.environ:

    def test_in_a_network_namespace():
        try:
            subprocess.run([*NAMESPACE, "true"], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("ONVIF is tested in a network namespace, and unshare or ip cannot make one")
        command = [*NAMESPACE, sys.executable, "-m", "pytest", "-q", "-k", "not firefox", __file__]
        subprocess.run(command, env=os.environ | {INSIDE: "1"}, check=True)


class Inside:
    __test__ = INSIDE in os.environ

    @pytest.fixture
    def mock(self, rtsp):  # noqa: F811
        assert not routed_interfaces()
        with OnvifCamera({"main": MAIN, "sub": f"rtsp://127.0.0.1:{rtsp.port}/live"}) as camera:
            yield camera

    def test_a_camera_is_found_only_when_asked_for(self, serve, mock):
        daemon = serve()
        daemon.reload("")
        assert mock.probes == 0
        address = f"http://127.0.0.1:{mock.server_port}/onvif/device_service"
        found = Inspector(daemon).ask("POST", "/api/v1/onvif/discover")
        assert found == {"devices": [{"address": address, "name": "Front door", "hardware": "M-1"}]}
        assert not mock.received

    @pytest.mark.parametrize("by_http", [False, True])
    def test_streams_are_listed_for_the_right_login(self, serve, mock, by_http):
        def ask(status, **changes):
            return inspector.ask("POST", "/api/v1/onvif/streams", status, body=login | changes)

        mock.wants_http_digest = by_http
        inspector = Inspector(serve())
        login = {"address": f"127.0.0.1:{mock.server_port}", "user": USER, "password": PASSWORD}
        main, sub = ask(200)["streams"]
        size = {"width": 1920, "height": 1080}
        assert main == {"name": "Main", "source": MAIN, "encoding": "H264"} | size
        assert sub["source"] == mock.streams["sub"]
        assert not any(PASSWORD.encode() in each or b"Basic" in each for each in mock.received)
        assert "refused the login" in ask(502, password="wrong")["error"]["message"]
        assert "cannot ask" in ask(502, address="127.0.0.1:1")["error"]["message"]
        ask(400, address="rtsp://127.0.0.1:1/")

    @pytest.mark.parametrize("offered", [[MEDIA2], [MEDIA, MEDIA2]], ids=["alone", "both"])
    def test_media2_gives_the_h265_streams(self, serve, mock, offered):
        mock.media_services = offered
        daemon = serve()
        login = {"address": f"127.0.0.1:{mock.server_port}", "user": USER}
        daemon.api("onvif/streams", "POST", 502, login | {"password": "wrong"})
        assert sum(b"UsernameToken" in each for each in mock.received) == 1
        main, sub = daemon.api("onvif/streams", "POST", body=login | {"password": PASSWORD})[
            "streams"
        ]
        size = {"width": 1920, "height": 1080}
        assert main == {"name": "Main", "source": MAIN, "encoding": "H265"} | size
        assert sub["source"] == mock.streams["sub"]

    def test_serve_needs_no_arguments(self, serve):
        """It is here because the default port is free."""
        daemon = serve()
        daemon.command = [daemon.command[0], "serve"]
        daemon.restart()
        assert (daemon.port, daemon.api("cameras")) == (8470, {"cameras": []})

    def test_the_page_adds_a_camera_that_it_found(self, serve, mock, page):
        daemon = serve()
        page.log_in(daemon)
        page.click("Add camera")
        page.find("h1", "Add a camera")
        assert mock.probes == 0
        page.click("Find cameras")
        page.click("Front door")
        page.type("User", USER)
        page.type("Password", PASSWORD)
        page.click("Find streams")
        page.click("512×256")
        page.find(".hint", "The camera answers")
        assert page.field("Address").get_property("value") == mock.streams["sub"]
        page.click("Save")
        page.find("h1", "Front door")
        assert daemon.api("cameras/Front%20door/settings")["user"] == USER
