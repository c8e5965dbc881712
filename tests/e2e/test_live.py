"""Live views: pictures, MJPEG and server-sent events."""

import json
import socket
import struct
from contextlib import ExitStack
from itertools import islice
from urllib.parse import quote

import pytest
from cameras import ffmpeg
from rig import PATIENCE_SECONDS
from web import news, opened, parts, refusal

NAME = 'Hof & "Tür" 100% #1+?'
CAMERA = f"/api/v1/cameras/{quote(NAME)}"


@pytest.fixture
def settings(footage, tmp_path):
    clip = tmp_path / "clip.mp4"
    ffmpeg("-i", footage, "-frames:v", 20, "-an", "-preset", "ultrafast", clip)
    return f"[camera {NAME}]\nsource = {clip}\nloop = true\nmin_height = 70\nupdate_interval = 0\n"


def size_of(jpeg):
    height, width = struct.unpack_from(">HH", jpeg, jpeg.index(b"\xff\xc0\x00\x11") + 5)
    return width, height


def picture(daemon, query=""):
    answer = daemon.raw("GET", f"{CAMERA}/picture.jpg?{query}")
    assert (answer.status, answer.headers["Content-Type"]) == (200, "image/jpeg")
    assert answer.headers["Egret-Frame"].isascii()
    return json.loads(answer.headers["Egret-Frame"]), answer.body


def test_a_picture_comes_with_its_frame_and_in_the_size_asked_for(serve, settings):
    daemon = serve(settings)
    daemon.wait_for_frames(NAME, 1)
    frame, jpeg = picture(daemon)
    assert (frame["camera"], frame["width"], frame["height"]) == (NAME, 768, 576)
    assert size_of(jpeg) == (768, 576)
    for width, size in {9999: (768, 576), 384: (384, 288), 193: (384, 288), 1: (24, 18)}.items():
        assert size_of(picture(daemon, f"width={width}&boxes=1")[1]) == size
    daemon.wait_for(lambda: picture(daemon, f"after={frame['frame']}")[0]["frame"] > frame["frame"])

    for query in ["width=-1", "boxes=yes", "after=", "width=1%"]:
        assert refusal(daemon.raw("GET", f"{CAMERA}/picture.jpg?{query}")) == (400, "bad_request")
    for name in [quote(NAME) + "%2Fzones", "nobody"]:
        answer = daemon.raw("GET", f"/api/v1/cameras/{name}/picture.jpg")
        assert refusal(answer) == (404, "not_found")


def test_the_last_frame_of_a_file_is_shown_again_with_or_without_boxes(serve, settings):
    """It has four frames. More might have to wait for the loop without their pictures."""
    daemon = serve(settings.replace("loop = true", "threshold = 0.3\nfps = 2"))
    daemon.wait_for_state(NAME, "ended")
    frame, plain = picture(daemon)
    assert picture(daemon, f"after={frame['frame']}") == (frame, plain)
    same_frame, drawn = picture(daemon, "boxes=1")
    assert frame["detections"] and same_frame == frame and drawn != plain


def test_a_camera_that_is_offline_has_no_picture(serve):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        daemon = serve(f"[camera {NAME}]\nsource = http://127.0.0.1:{unheard.getsockname()[1]}/\n")
        daemon.wait_for_state(NAME, "offline")
        for route in ["picture.jpg", "stream.mjpeg"]:
            assert refusal(daemon.raw("GET", f"{CAMERA}/{route}")) == (503, "no_picture")


def test_mjpeg_flows_past_a_stalled_client_and_ends_with_its_camera(serve, settings):
    daemon = serve(settings)
    daemon.wait_for_frames(NAME, 1)
    path = f"{CAMERA}/stream.mjpeg"
    assert daemon.raw("HEAD", path).status == 200
    with opened(daemon, path) as stalled, opened(daemon, f"{path}?width=300&boxes=1") as lively:
        assert lively.headers.get_content_type() == "multipart/x-mixed-replace"
        shown = list(islice(parts(lively), 15))
        numbers = [frame["frame"] for frame, _ in shown]
        assert numbers == sorted(set(numbers))
        assert {size_of(jpeg) for _, jpeg in shown} == {(384, 288)}

        daemon.reload("")
        held_back = list(parts(stalled))
        assert 0 < len(held_back) < 10


def test_the_news_tells_of_cameras_events_and_frames(serve, settings):
    daemon = serve()
    with opened(daemon, "/api/v1/stream") as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        feed = news(response)
        assert next(feed) == ("cameras", {"cameras": []})
        daemon.reload(settings)
        seen = {}
        for name, data in feed:
            seen.setdefault(name, data)
            if {"cameras", "camera", "event"} <= seen.keys():
                break
        assert "frame" not in seen
        assert seen["cameras"]["cameras"][0]["name"] == seen["camera"]["name"] == NAME
        assert (seen["event"]["type"], seen["event"]["event"]["camera"]) == ("new", NAME)

    assert refusal(daemon.raw("GET", "/api/v1/stream?camera=nobody")) == (404, "not_found")
    with opened(daemon, f"/api/v1/stream?frames=1&camera={quote(NAME)}") as response:
        frame = next(data for name, data in news(response) if name == "frame")
        assert frame.keys() == daemon.request("GET", f"{CAMERA}/detections")[1].keys()
        daemon.stop()


def test_head_of_a_stream_has_no_body(serve):
    daemon = serve()
    headers = f"Host: localhost\r\nAuthorization: Bearer {daemon.token}\r\n"
    request = f"HEAD /api/v1/stream HTTP/1.1\r\n{headers}\r\n"
    with socket.create_connection(("127.0.0.1", daemon.port), PATIENCE_SECONDS) as client:
        client.sendall(request.encode())
        head, body = client.makefile("rb").read().split(b"\r\n\r\n", 1)
    assert head.startswith(b"HTTP/1.1 200") and body == b""


def test_streams_are_limited_and_a_closed_one_makes_room(serve):
    daemon = serve()
    with ExitStack() as streams:
        for _ in range(63):
            assert streams.enter_context(opened(daemon, "/api/v1/stream")).status == 200
        with opened(daemon, "/api/v1/stream") as last:
            assert next(news(last))[0] == "cameras"
            assert refusal(daemon.raw("GET", "/api/v1/stream")) == (503, "too_many_streams")
            assert daemon.api("cameras") == {"cameras": []}
        assert streams.enter_context(opened(daemon, "/api/v1/stream")).status == 200
