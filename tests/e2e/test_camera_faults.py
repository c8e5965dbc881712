"""What real cameras do to those who watch them, done by an RTSP server on loopback."""

import fcntl
import json
import os
import re
import shutil
import signal
import socket
from contextlib import ExitStack

import pytest
from cameras import RtspCamera, ffmpeg
from rig import DEFAULT_STOP

WALKERS = "crop=320:240:420:120"  # two of them, for the first three seconds
NOBODY = "crop=320:240:0:336,trim=end_frame=1,loop=-1:1,setpts=N/10/TB"  # a tripod on grass
H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", 10, "-pix_fmt", "yuv420p"]
H265 = ["-c:v", "libx265", "-preset", "ultrafast", "-pix_fmt", "yuv420p"]
H265 += ["-x265-params", "log-level=none:keyint=10:min-keyint=10:bframes=0:open-gop=0:scenecut=0"]


@pytest.fixture(scope="module")
def walkers(footage, tmp_path_factory):
    """Ten minutes of them, made by repeating three seconds."""
    folder = tmp_path_factory.mktemp("walkers")
    ffmpeg("-i", footage, "-vf", WALKERS, "-frames:v", 30, *H264, folder / "once.mp4")
    ffmpeg("-stream_loop", 200, "-i", folder / "once.mp4", "-c", "copy", folder / "often.mp4")
    yield folder / "often.mp4"
    shutil.rmtree(folder)


def section(name, source, more=""):
    return f"[camera {name}]\nsource = {source}\n{more}"


def events(daemon):
    return daemon.api("events?limit=1000")["events"]


def wait_for_open_event(daemon):
    return daemon.wait_for(lambda: [each for each in events(daemon) if not each["end"]])[0]


def wait_until_events_end(daemon):
    daemon.wait_for(lambda: all(each["end"] for each in events(daemon)))


def last_frame_over_rtsp(cli, clip, **environment):
    """Its number, after one playing."""
    with RtspCamera(clip) as camera:
        lines = cli.output("detect", camera.url, env=os.environ | environment).splitlines()
    return json.loads(lines[-1])["frame"]


def test_a_frozen_picture_and_a_stuck_thread_are_noticed(serve, walkers, tmp_path):
    """Together, since each takes over ten seconds. Opening a file waits while it has a lease."""
    short, leased = tmp_path / "short.mp4", tmp_path / "leased.mp4"
    ffmpeg("-i", walkers, "-frames:v", 3, "-c", "copy", short)
    shutil.copy(short, leased)
    with RtspCamera(walkers) as camera, leased.open("r+") as lease:
        daemon = serve(section("frozen", camera.url) + section("stuck", short, "loop = true\n"))
        daemon.wait_for_state("stuck", "online")
        event = daemon.wait_for(lambda: daemon.api("events?camera=frozen")["events"])[0]
        fcntl.fcntl(lease, fcntl.F_SETSIG, signal.SIGURG)  # which is ignored
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        leased.rename(short)
        camera.tell("freeze")

        daemon.wait_for(lambda: re.search("frozen: offline: .* no picture for 10", daemon.log))
        daemon.wait_for(lambda: daemon.api(f"events/{event['id']}")["end"])
        assert "stuck" in daemon.wait_for_state("stuck", "offline")["error"]
        lease.close()
        for name in ("frozen", "stuck"):
            daemon.wait_for_state(name, "online")
            daemon.wait_for_frames(name, 2)


def test_every_event_ends_when_the_stream_is_cut(serve, walkers):
    with RtspCamera(walkers) as camera:
        daemon = serve(section("a", camera.url))
        wait_for_open_event(daemon)
    daemon.wait_for_state("a", "offline")
    wait_until_events_end(daemon)


def test_200_drops_leave_nothing_behind(serve, tmp_path):
    """Many cameras and few reboots, since the pause before reconnecting doubles with each."""
    cameras, reboots, clip = 67, 3, tmp_path / "clip.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48:r=2:d=300", *H264, "-g", 1, clip)
    with RtspCamera(clip) as camera:
        sections = (section(n, camera.url, "update_interval = 0\n") for n in range(cameras))
        daemon = serve("".join(sections))

        def wait_until_all(condition):
            daemon.wait_for(lambda: all(map(condition, daemon.api("cameras")["cameras"])))

        wait_until_all(lambda each: each["state"] == "online" and each["frames"] > 1)
        descriptors, threads, megabytes = daemon.resources()
        for _ in range(reboots):
            camera.stop()
            wait_until_all(lambda each: each["state"] == "offline")
            camera.start()
            wait_until_all(lambda each: each["state"] == "online")
        daemon.wait_for(lambda: daemon.resources()[0] < descriptors + cameras / 2)
        daemon.wait_for(lambda: daemon.resources()[1] < threads + cameras / 2)
        if not os.environ.get("SANITIZE"):  # which holds on to freed memory, and finds leaks itself
            daemon.wait_for(lambda: daemon.resources()[2] < 1.08 * megabytes)


def black_hole(stack):
    """A port whose queue is full, so that the kernel ignores whoever tries to connect."""
    hole = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
    stack.enter_context(socket.create_connection(hole.getsockname()))
    return hole.getsockname()[1]


def test_black_holes_trouble_neither_a_live_camera_nor_the_shutdown(serve, walkers):
    with ExitStack() as stack:
        camera = stack.enter_context(RtspCamera(walkers))
        holes = [f"{scheme}://127.0.0.1:{black_hole(stack)}/" for scheme in ("rtsp", "http")]
        daemon = serve(sources=[*holes, camera.url], **DEFAULT_STOP)
        daemon.wait_for_frames("cam3", 5)
        daemon.stop()
    assert "cam3: offline" not in daemon.log
    assert daemon.log.splitlines()[-1] == "egret: stopping"


def test_zones_events_and_learning_outlast_a_change_of_resolution(serve, walkers, tmp_path):
    """The size changes every three seconds, as the same walk is repeated."""
    for name, size in [("small", "320x240"), ("large", "480x360")]:
        ffmpeg("-i", walkers, "-frames:v", 30, "-s", size, *H264, tmp_path / f"{name}.h264")
    both = (tmp_path / "small.h264").read_bytes() + (tmp_path / "large.h264").read_bytes()
    (tmp_path / "both.h264").write_bytes(both * 60)
    ffmpeg("-r", 10, "-i", tmp_path / "both.h264", "-c", "copy", tmp_path / "both.ts")
    with RtspCamera(tmp_path / "both.ts") as camera:
        daemon = serve(section("a", camera.url, "update_interval = 10\n"))
        zone = {"name": "right", "points": [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]}
        daemon.api("cameras/a/zones", "PUT", body={"zones": [zone]})
        version = daemon.wait_for_camera("a", lambda a: a["model_version"] > 1)["model_version"]
        for width in (480, 320):
            daemon.wait_for_camera("a", lambda a: a["width"] == width)
            daemon.wait_for(
                lambda: any(each["width"] == width and each["zones"] for each in events(daemon))
            )
        assert daemon.camera("a")["model_version"] >= version
        assert "offline" not in daemon.log
    wait_until_events_end(daemon)
    for event in events(daemon):
        box = event["box"]
        assert 0 <= box["x"] + box["w"] / 2 <= event["width"], event
        assert 0.2 < box["h"] / event["height"] < 0.55, event
        assert event["start"] <= event["end"]


def test_sound_is_skipped_and_the_last_b_frames_arrive(cli, walkers, tmp_path):
    clip, trace = tmp_path / "clip.mp4", tmp_path / "gstreamer.log"
    ffmpeg("-i", walkers, "-f", "lavfi", "-i", "sine", "-t", 1.5, "-x264-params", "b-adapt=0", clip)
    tracing = {"GST_DEBUG": "GST_ELEMENT_FACTORY:4", "GST_DEBUG_FILE": str(trace)}
    assert last_frame_over_rtsp(cli, clip, **tracing) == 15
    assert set(re.findall(r'creating element "(avdec_\w+)"', trace.read_text())) == {"avdec_h264"}


def test_the_grey_frames_after_a_lost_key_frame_reach_nobody(cli, walkers, tmp_path):
    """Frames 11 to 20 are one group, and its first is lost."""
    whole, lossy = tmp_path / "whole.mp4", tmp_path / "lossy.mp4"
    ffmpeg("-i", walkers, "-frames:v", 30, *H265, whole)
    ffmpeg("-i", whole, "-c", "copy", "-bsf:v", r"noise=drop=eq(n\,10)", lossy)
    assert len(cli.output("detect", lossy).splitlines()) > 25, "the decoder gives grey frames"
    assert last_frame_over_rtsp(cli, lossy) == 20


# Filters over a still and empty scene. Night is grey, dark and noisy.
NIGHT = "hue=s=0:enable='{0}',eq=brightness=-0.2:enable='{0}',noise=c0s=12:c0f=t:enable='{0}'"
MOTH = "255*exp(-pow((X-mod(N*{0},W))/{1},2)-pow((Y-H/2-70*sin(N*{2}))/{3},2))"
WEB = "150*exp(-pow((X-{0}-{1}*Y-9*sin(N/3+Y/60))/3,2))"
PESTS = [MOTH.format(37, 9, 0.9, 22), MOTH.format(11, 14, 0.4, 36)]
PESTS += [WEB.format(90, 0.1), WEB.format(250, -0.4)]
NUISANCES = {
    "day and night": NIGHT.format("between(n,10,19)"),
    "moths and webs": NIGHT.format(1) + f",geq='min(255,lum(X,Y)+{'+'.join(PESTS)})':128:128",
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", NUISANCES)
def test_no_event_comes_of(serve, footage, tmp_path, name):
    clip = tmp_path / "clip.mp4"
    ffmpeg("-i", footage, "-vf", f"{NOBODY},{NUISANCES[name]}", "-frames:v", 30, *H264, clip)
    with RtspCamera(clip) as camera:
        daemon = serve(section("a", camera.url, "update_interval = 10\n"))
        daemon.wait_for_frames("a", 30)
    daemon.wait_for_state("a", "offline")
    daemon.restart()  # so that the history is written
    assert events(daemon) == []
