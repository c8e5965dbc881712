"""A camera that fails is blamed on its address, its login, its path or a missing package."""

import json
import os
import re
import socket
import subprocess
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cameras import ENCODED, PASSWORD, USER, MjpegCamera, RtspCamera, ffmpeg

# All that the cases below use.
PLUGINS = ("app coreelements videoconvertscale libav videoparsersbad jpeg").split()


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    pattern = ["-f", "lavfi", "-i", "testsrc2=s=64x48:r=2:d=120"]
    ffmpeg(*pattern, "-g", 1, "-preset", "ultrafast", folder / "clip.mp4")
    ffmpeg(*pattern, "-t", 5, "-c:v", "h264", folder / "clip.ts")
    ffmpeg(*pattern, "-frames:v", 1, folder / "frame.jpg")
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", folder / "sound.m4a")
    (folder / "index.html").write_text("<!doctype html><html>" + "<p>Log in</p>" * 99 + "</html>")
    return folder


@pytest.fixture(scope="module")
def rtsp(media):
    with RtspCamera(media / "clip.mp4") as camera:
        yield camera


@pytest.fixture(scope="module")
def mjpeg(media):
    camera = MjpegCamera((media / "frame.jpg").read_bytes())
    yield camera
    camera.stop()


@pytest.fixture(scope="module")
def failures(media, rtsp, mjpeg):
    """Each URL, and what must be said of it."""
    pages = partial(SimpleHTTPRequestHandler, directory=media)
    with (
        socket.socket() as closed,
        ThreadingHTTPServer(("127.0.0.1", 0), pages) as site,
        RtspCamera(media / "sound.m4a") as microphone,
    ):
        closed.bind(("127.0.0.1", 0))
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        nobody = f"127.0.0.1:{closed.getsockname()[1]}"
        yield {
            f"rtsp://{nobody}/live": "cannot connect; check the address",
            f"http://{nobody}/live": "cannot connect; check the address",
            f"https://127.0.0.1:{site.server_port}/": "TLS failed",
            f"rtsp://127.0.0.1:{rtsp.port}/live": "wants a login",
            f"http://127.0.0.1:{mjpeg.server_port}/": "wants a login",
            rtsp.url.replace(ENCODED, "guess"): "login was refused",
            mjpeg.url.replace(ENCODED, "guess"): "login was refused",
            rtsp.url.replace("live", "elsewhere"): "no such stream (status 404)",
            f"http://127.0.0.1:{site.server_port}/elsewhere": "no such stream (status 404)",
            f"http://127.0.0.1:{site.server_port}/": "not video; check the URL's path",
            f"rtsp://127.0.0.1:{site.server_port}/": "check the address",
            microphone.url: "has no video",
        }
        site.shutdown()


@pytest.mark.unsanitized
def test_detect_names_the_cause(cli, failures):
    for url, cause in failures.items():
        assert cause in cli.error("detect", url), url


def test_serve_names_the_cause(serve, failures):
    daemon = serve(sources=failures)
    for number, cause in enumerate(failures.values(), 1):
        assert cause in daemon.wait_for_state(f"cam{number}", "offline")["error"]


def environment_without(package, folder):
    """In which GStreamer finds none of that package's plug-ins."""
    query = ["pkg-config", "--variable=pluginsdir", "gstreamer-1.0"]
    installed = Path(subprocess.check_output(query, text=True).strip())
    withheld = subprocess.check_output(["dpkg", "--listfiles", package], text=True)
    (folder / "plugins").mkdir()
    for file in (f"libgst{name}.so" for name in PLUGINS):
        if file not in withheld:
            (folder / "plugins" / file).symlink_to(installed / file)
    return {
        "GST_PLUGIN_SYSTEM_PATH_1_0": str(folder / "plugins"),
        "GST_REGISTRY_1_0": str(folder / "registry"),
    }


@pytest.mark.parametrize("name", ["libav", "plugins-base", "plugins-good", "plugins-bad"])
def test_the_one_missing_package_is_named(cli, serve, media, rtsp, mjpeg, tmp_path, name):
    package = f"gstreamer1.0-{name}"
    environment = environment_without(package, tmp_path)
    locations = {
        "libav": [rtsp.url, media / "clip.mp4"],
        "plugins-base": [media / "clip.mp4"],
        "plugins-good": [mjpeg.url],
        "plugins-bad": [media / "clip.ts"],
    }[name]
    messages = [cli.error("detect", each, env=os.environ | environment) for each in locations]
    if rtsp.url in locations:
        daemon = serve(sources=[rtsp.url], **environment)
        messages.append(daemon.wait_for_state("cam1", "offline")["error"])
    for message in messages:
        assert re.findall(r"gstreamer1\.0-[\w-]+", message) == [package], message


@pytest.mark.unsanitized
def test_no_password_shows_even_in_gstreamers_own_log(serve, broker, rtsp, mjpeg, tmp_path):
    trace, subscriber = tmp_path / "gstreamer.log", broker.subscribe()
    daemon = serve(
        f"[mqtt]\nhost = 127.0.0.1:{broker.port}\n",
        sources=[rtsp.url, f"{mjpeg.url}?user={USER}&pwd={ENCODED}"],
        GST_DEBUG="5,soup*:7,rtsp*:7",
        GST_DEBUG_FILE=str(trace),
    )
    for name in ("cam1", "cam2"):
        daemon.wait_for_frames(name, 1)
    metrics = daemon.raw("GET", "/metrics").body.decode()
    assert "cam1" in metrics
    told = metrics + json.dumps(daemon.api("cameras"))
    daemon.wait_for(lambda: "cam2" in str(subscriber.state()))
    daemon.stop()
    told += str([(message.topic, message.payload) for message in subscriber.messages])
    told += daemon.log + trace.read_text(errors="replace")
    assert "[withheld]" in told
    for secret in (
        PASSWORD,
        ENCODED,
        ENCODED.replace("%", "\\%"),
        b64encode(f"{USER}:{PASSWORD}".encode()).decode(),
    ):
        assert not told.count(secret), secret
