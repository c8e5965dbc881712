"""The daemon on network cameras that want a login, reboot, freeze and change size."""

import json
import signal
import socket

import pytest
from cameras import ENCODED, LOGIN, PASSWORD, USER, MjpegCamera, RtspCamera, ffmpeg

FROZEN = "[learner]\nupdate_interval = 0\n"


@pytest.fixture(scope="session")
def h264_clip(footage, tmp_path_factory):
    """Half a minute of the footage, with a tone, and a key frame every half second."""
    path = tmp_path_factory.mktemp("clips") / "long.mp4"
    ffmpeg(
        "-i", footage, "-f", "lavfi", "-i", "sine", "-t", 30, "-preset", "ultrafast", "-g", 5, path
    )
    return path


@pytest.fixture
def jpeg(footage, tmp_path):
    """Makes the footage's first frame a JPEG of some size."""

    def make(size):
        ffmpeg("-i", footage, "-frames:v", 1, "-s", size, "-y", tmp_path / "frame.jpg")
        return (tmp_path / "frame.jpg").read_bytes()

    return make


@pytest.fixture
def rtsp_camera(h264_clip):
    with RtspCamera(h264_clip) as camera:
        yield camera


@pytest.fixture
def mjpeg_camera(jpeg):
    camera = MjpegCamera(jpeg("768x576"))
    yield camera
    camera.stop()


def assert_no_secret(daemon):
    told = daemon.log + json.dumps(daemon.api("cameras"))
    for secret in (PASSWORD, ENCODED, "wrong-word", "query-word"):
        assert secret not in told


def assert_logs_in_both_ways(serve, scheme, place):
    daemon = serve(
        FROZEN
        + f"[camera apart]\nsource = {scheme}://{place}\n{LOGIN}"
        + f"[camera inline]\nsource = {scheme}://{USER}:{ENCODED}@{place}\n"
        + f"[camera wrong]\nsource = {scheme}://{USER}:wrong-word@{place}?pwd=query-word\n"
    )
    for name in ("apart", "inline"):
        daemon.wait_for(lambda: daemon.api(f"cameras/{name}/detections")["detections"])
        assert daemon.camera(name)["state"] == "online"
    assert "check the user and password" in daemon.wait_for_state("wrong", "offline")["error"]
    assert_no_secret(daemon)


def test_rtsp_logs_in_and_keeps_the_password_to_itself(serve, rtsp_camera):
    assert_logs_in_both_ways(serve, "rtsp", f"127.0.0.1:{rtsp_camera.port}/live")


def test_mjpeg_logs_in_and_keeps_the_password_to_itself(serve, mjpeg_camera):
    assert_logs_in_both_ways(serve, "http", f"127.0.0.1:{mjpeg_camera.server_port}/live")


def test_a_rebooted_camera_comes_back(serve, rtsp_camera):
    daemon = serve(f"[camera a]\nsource = rtsp://127.0.0.1:{rtsp_camera.port}/live\n{LOGIN}")
    daemon.wait_for_frames("a", 3)
    rtsp_camera.stop()
    daemon.wait_for_camera("a", lambda camera: "cannot connect" in (camera["error"] or ""))
    assert daemon.request("GET", "/healthz")[0] == 200
    before = daemon.api("cameras/a/detections")

    rtsp_camera.start()
    camera = daemon.wait_for_frames("a", 2)
    assert (camera["state"], camera["error"]) == ("online", None)
    after = daemon.api("cameras/a/detections")
    assert after["frame"] > before["frame"] and after["seconds"] > before["seconds"]


def test_cameras_closed_just_as_their_server_dies_leave_no_thread_behind(serve, rtsp_camera):
    camera = f"source = rtsp://127.0.0.1:{rtsp_camera.port}/live\nfps = 1\n{LOGIN}"
    daemon = serve("".join(f"[camera {name}]\n{camera}" for name in "abcd"))
    for name in "abcd":
        daemon.wait_for_state(name, "online")
    before = daemon.thread_count("egret-feed")  # a plug-in's own threads inherit that name
    rtsp_camera.stop()
    daemon.reload("")
    daemon.wait_for(lambda: daemon.thread_count("egret-feed") <= before - 4)


def test_frozen_and_dead_cameras_go_offline_and_trouble_no_other(
    serve, rtsp_camera, mjpeg_camera, footage, tmp_path
):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        daemon = serve(
            FROZEN
            + f"[camera rtsp]\nsource = rtsp://127.0.0.1:{rtsp_camera.port}/live\n{LOGIN}"
            + f"[camera mjpeg]\nsource = http://127.0.0.1:{mjpeg_camera.server_port}/\n{LOGIN}"
            + f"[camera mute]\nsource = rtsp://127.0.0.1:{mute.getsockname()[1]}/\n"
            + f"[camera unplugged]\nsource = v4l2://{tmp_path}/video0\n"
            + f"[camera well]\nsource = {footage}\nloop = true\nfps = 2\n"
        )
        daemon.wait_for_frames("rtsp", 1)
        daemon.wait_for_frames("mjpeg", 1)
        rtsp_camera.process.send_signal(signal.SIGSTOP)
        picture, mjpeg_camera.picture = mjpeg_camera.picture, None

        for name in ("rtsp", "mjpeg", "mute"):
            camera = daemon.wait_for_camera(name, lambda c: "for 10 seconds" in (c["error"] or ""))
            assert (camera["state"], camera["fps"]) == ("offline", 0)
        assert "No such file" in daemon.camera("unplugged")["error"]
        assert daemon.log.count("unplugged: offline") == 1
        assert daemon.wait_for_frames("well", 1)["state"] == "online"

        mjpeg_camera.picture = picture
        daemon.wait_for_state("mjpeg", "online")
        daemon.stop()


def test_a_flood_is_dropped_not_queued_and_the_size_may_change(serve, mjpeg_camera, jpeg):
    mjpeg_camera.period = 0.001
    url = f"http://127.0.0.1:{mjpeg_camera.server_port}/"
    daemon = serve(f"{FROZEN}[camera a]\nsource = {url}\nfps = 0\n{LOGIN}")
    daemon.wait_for_camera("a", lambda camera: camera["dropped"] > 10 and camera["width"] == 768)

    mjpeg_camera.period = 0.05
    mjpeg_camera.picture = jpeg("322x242")
    daemon.wait_for_camera("a", lambda camera: (camera["width"], camera["height"]) == (322, 242))
    assert "offline" not in daemon.log
