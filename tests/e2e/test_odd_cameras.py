"""If ffmpeg plays a camera, so does egret."""

import hashlib
import json
import os
import ssl
import subprocess
from contextlib import ExitStack
from itertools import chain, cycle, islice, repeat

import pytest
from cameras import ENCODED, USER, ffmpeg
from odd_cameras import HOUR, OddHttpCamera, OddRtspCamera, frames_of
from test_camera_errors import environment_without

PATTERN = ["-f", "lavfi", "-i", "testsrc2=s=96x128:r=10"]
H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", 10, "-x264-params", "aud=1"]
MULTIPART = "Content-Type: multipart/x-mixed-replace; boundary=frame"


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    ffmpeg(*PATTERN, "-t", 1, *H264, folder / "second.h264")
    ffmpeg(*PATTERN, "-frames:v", 1, folder / "still.jpg")
    ffmpeg(*PATTERN, "-frames:v", 1, folder / "still.png")
    ffmpeg(*PATTERN, "-t", 3, *H264, folder / "mute.flv")
    ffmpeg(*PATTERN, "-f", "lavfi", "-i", "sine", "-t", 3, *H264, "-c:a", "aac", folder / "a.flv")
    for name, start in [("early", 0), ("late", 3600)]:
        ffmpeg(*PATTERN, "-t", 1.5, *H264, "-output_ts_offset", start, folder / f"{name}.ts")
    return folder


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A server's context, and its fingerprint. It is self-signed, and names another host."""
    folder = tmp_path_factory.mktemp("tls")
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=camera.invalid"
    )
    command = ["openssl", *request.split(), "-keyout", "key", "-out", "pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "pem", folder / "key")
    der = ssl.PEM_cert_to_DER_cert((folder / "pem").read_text())
    return context, hashlib.sha256(der).digest().hex(":").upper()


def rtsp(media, **traits):
    frames = frames_of(media / "second.h264")
    return OddRtspCamera(lambda: cycle(frames), **traits)


def mjpeg(media, before, after=b"", headers=MULTIPART, **traits):
    part = before + (media / "still.jpg").read_bytes() + after
    return OddHttpCamera(headers, lambda: repeat(part), **traits)


def snapshot(media, name, sized=True, **traits):
    picture = (media / name).read_bytes()
    headers = f"Content-Length: {len(picture)}" if sized else "Content-Type: image/jpeg"
    return OddHttpCamera(headers, lambda: [picture], **traits)


def burst(media, *names):
    """Sends the files at once, and stays connected."""
    body = b"".join((media / name).read_bytes() for name in names)
    return OddHttpCamera("Server: camera", lambda: chain([body], repeat(b"")))


def serve_all(serve, stack, cameras, more=None):
    sections = (
        f"[camera {name}]\nsource = {stack.enter_context(camera).url}\n{(more or {}).get(name, '')}"
        for name, camera in cameras.items()
    )
    return serve("[learner]\nupdate_interval = 0\n" + "".join(sections))


def wait_until_played(daemon, name, frames):
    """Stream time must keep step with the frames, though a slow start puts it ahead at first."""

    def has_kept_step():
        newest = daemon.api(f"cameras/{name}/detections")
        return newest["frame"] >= frames and 0.05 < newest["seconds"] / newest["frame"] < 1

    daemon.wait_for_camera(name, lambda camera: camera["frames"] + camera["dropped"] >= frames)
    daemon.wait_for(has_kept_step)
    assert f"camera {name}: offline" not in daemon.log


def test_odd_rtsp_cameras_play_without_a_break(serve, media):
    cameras = {
        "keep-alive": rtsp(media, expiry=4),
        "udp-461": rtsp(media, refuses_tcp="461 Unsupported Transport"),
        "udp-500": rtsp(media, refuses_tcp="500 Internal Server Error"),
        "second-source": rtsp(media, source_id=lambda n: 1 + (n >= 10)),
        "step-forward": rtsp(media, stamp=lambda n: n * 9000 + HOUR * (n >= 10)),
        "step-back": rtsp(media, stamp=lambda n: n * 9000 + HOUR * (n < 10)),
        "stopped-clock": rtsp(media, stamp=lambda n: 9000),
        "sha-256": rtsp(media, digest="SHA-256", expiry=4),
        "no-password": rtsp(media, digest="MD5", password=""),
        "empty-password": rtsp(media, digest="MD5", password=""),
    }
    more = {"no-password": f"user = {USER}\n", "empty-password": f'user = {USER}\npassword = ""\n'}
    with ExitStack() as stack:
        daemon = serve_all(serve, stack, cameras, more)
        for name, camera in cameras.items():
            wait_until_played(daemon, name, 50)
            assert camera.sessions == 1, name
        daemon.stop()
        for name in ("udp-461", "sha-256"):
            daemon.wait_for(lambda: cameras[name].requests[-1][0].startswith("TEARDOWN"))


def test_odd_http_cameras_play_without_a_break(serve, media):
    thumbnail = b"\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9" + (media / "still.jpg").read_bytes()[2:]
    cameras = {
        "boundary-last": mjpeg(media, b"Content-Type: image/jpeg\r\n\r\n", b"\r\n--frame\r\n"),
        "wrong-boundary": mjpeg(media, b"--other\nContent-Length: 5\n\n"),
        "no-boundary": mjpeg(media, b"", headers="Content-Type: video/x-motion-jpeg"),
        "cut-pictures": mjpeg(media, b"--frame\r\n\r\n\xff\xd8half a picture--frame\r\n\r\n"),
        "thumbnails": OddHttpCamera(MULTIPART, lambda: repeat(thumbnail)),
        "sha-256": mjpeg(media, b"--frame\r\n\r\n", digest="SHA-256"),
        "snapshot": snapshot(media, "still.jpg", digest="MD5"),
        "unsized-snapshot": snapshot(media, "still.jpg", sized=False),
        "png-snapshot": snapshot(media, "still.png"),
        "flv-with-sound": burst(media, "a.flv"),
        "flv": burst(media, "mute.flv"),
        "step-forward": burst(media, "early.ts", "late.ts"),
        "step-back": burst(media, "late.ts", "early.ts"),
    }
    with ExitStack() as stack:
        daemon = serve_all(serve, stack, cameras)
        for name in reversed(cameras):
            wait_until_played(daemon, name, 22 if "step" in name else 10)


@pytest.mark.unsanitized
def test_a_distant_key_frame_is_waited_for(serve, media):
    _, *others = frames = frames_of(media / "second.h264")
    with OddRtspCamera(lambda: chain(islice(cycle(others), 110), cycle(frames))) as camera:
        daemon = serve(sources=[camera.url])
        daemon.wait_for_frames("cam1", 1)
        assert camera.sessions == 1 and "offline" not in daemon.log


def test_a_certificate_is_trusted_by_its_fingerprint_alone(cli, serve, media, certificate):
    tls, fingerprint = certificate
    pinned = {
        "rtsps": rtsp(media, tls=tls, digest="MD5"),
        "https": mjpeg(media, b"--frame\r\n\r\n", tls=tls, digest="MD5"),
        "snapshot": snapshot(media, "still.jpg", tls=tls),
    }
    refused = {name: rtsp(media, tls=tls, digest="MD5") for name in ("unpinned", "mispinned")}
    refused["unpinned-https"] = snapshot(media, "still.jpg", tls=tls)
    more = dict.fromkeys(pinned, f"tls_fingerprint = {fingerprint.replace(':', '').lower()}\n")
    more["mispinned"] = f"tls_fingerprint = {'0' * 64}\n"
    with ExitStack() as stack:
        daemon = serve_all(serve, stack, pinned | refused, more)
        for name, camera in pinned.items():
            wait_until_played(daemon, name, 5)
            assert f"127.0.0.1:{camera.port}" in str(camera.requests[0])
        for name, camera in refused.items():
            error = daemon.wait_for_state(name, "offline")["error"]
            assert error.endswith(f"tls_fingerprint = {fingerprint}") and not camera.requests
        line = cli.output("detect", pinned["snapshot"].url, "--tls-fingerprint", fingerprint)
        assert json.loads(line)["frame"] == 1


def test_a_fingerprint_holds_through_a_redirect(cli, media, certificate):
    tls, fingerprint = certificate
    with snapshot(media, "still.jpg", tls=tls, digest="SHA-256") as camera:
        camera.moved_to = f"https://127.0.0.1:{camera.port}/moved"
        assert json.loads(cli.output("detect", camera.url, "--tls-fingerprint", fingerprint))
        assert camera.requests[-1][0].startswith("GET /moved ")


@pytest.mark.parametrize(
    "kind, playlist",
    [
        ("mpegurl", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"),
        ("concat", "ffconcat version 1.0\nfile {}\n"),
        (
            "dash+xml",
            '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
            '<AdaptationSet contentType="video"><Representation id="0"><BaseURL>{}</BaseURL>'
            "</Representation></AdaptationSet></Period></MPD>",
        ),
    ],
    ids=["hls", "concat", "dash"],
)
def test_a_playlist_cannot_name_a_local_file(cli, media, kind, playlist):
    body = playlist.format((media / "early.ts").as_uri()).encode()
    headers = f"Content-Type: application/{kind}\r\nContent-Length: {len(body)}"
    with OddHttpCamera(headers, lambda: [body]) as camera:
        assert not cli.run("detect", camera.url + ".m3u8" * (kind == "mpegurl"), status=1).stdout


@pytest.mark.parametrize("name", ["a.ts", "a.m2ts", "a.mpg", "a.vob"])
def test_an_mpeg_stream_that_is_cut_short_says_so(cli, tmp_path, name):
    video = tmp_path / name
    ffmpeg(*PATTERN, "-t", 1, *H264, video)
    assert len(cli.output("detect", video).splitlines()) == 10
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2 + 7])
    result = cli.run("detect", video, "--stats", tmp_path / "stats", status=1)
    assert "cut short" in result.stderr
    assert json.loads((tmp_path / "stats").read_text())["frames"] == result.stdout.count("\n") > 0


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("rotate = 45", "rotate: expected 0 or 90 or 180 or 270"),
        ("aspect = wide", "aspect: expected the picture's shape"),
        ("tls_fingerprint = AB:CD", "tls_fingerprint: expected a certificate's SHA-256"),
        ("password = #1", "put quotes around the value"),
    ],
)
def test_check_refuses(cli, tmp_path, line, complaint):
    (tmp_path / "conf").write_text(f"[camera a]\nsource = rtsps://127.0.0.1:1/\n{line}\n")
    assert complaint in cli.error("check", "--config", tmp_path / "conf")


def test_check_refuses_hardware_decoding_where_there_is_none(cli, tmp_path):
    """GStreamer is given only the plug-ins that every camera needs."""
    (tmp_path / "conf").write_text(
        "[camera a]\nsource = rtsp://127.0.0.1:1/\nhardware_decoding = on"
    )
    environment = os.environ | environment_without("gstreamer1.0-plugins-bad", tmp_path)
    error = cli.error("check", "--config", tmp_path / "conf", env=environment)
    assert "hardware_decoding: GStreamer finds no hardware decoder" in error


def test_a_camera_on_its_side_is_turned(cli, serve, footage, tmp_path):
    clip = tmp_path / "clip.mp4"
    ffmpeg("-i", footage, "-vf", "crop=320:240:420:120,transpose=cclock", "-frames:v", 6, clip)
    lines = cli.output("detect", clip, "--rotate", 90, "--aspect", "4:3").splitlines()
    assert json.loads(lines[-1])["detections"]
    daemon = serve(f"[camera a]\nsource = {clip}\nrotate = 90\naspect = 4:3\n")
    assert daemon.wait_for_state("a", "ended")["width"] == 320


def test_an_animated_gif_is_a_video(cli, tmp_path):
    for frames in (1, 12):
        ffmpeg(*PATTERN, "-frames:v", frames, tmp_path / f"{frames}.gif")
        assert len(cli.output("detect", tmp_path / f"{frames}.gif").splitlines()) == frames


def test_a_login_is_blamed_only_when_it_is_wrong(cli, media):
    with rtsp(media, digest="SHA-256") as camera:
        assert "check the user and password" in cli.error(
            "detect", camera.url.replace(ENCODED, "x")
        )
    with rtsp(media, digest="SHA-512-256") as camera:
        assert "kind of digest login is not supported" in cli.error("detect", camera.url)


def test_a_short_drop_announces_nobody_again(serve, footage, tmp_path):
    """The same people stand in view all along, and each session lasts a second and a half."""
    still = "crop=320:240:420:120,trim=end_frame=1,loop=-1:1,setpts=N/10/TB"
    ffmpeg("-i", footage, "-vf", still, "-frames:v", 15, *H264, tmp_path / "still.h264")
    with OddRtspCamera(lambda: frames_of(tmp_path / "still.h264")) as camera:
        daemon = serve(f"[camera a]\nsource = {camera.url}\nupdate_interval = 0\n")
        first = daemon.wait_for(lambda: daemon.api("events")["events"])[-1]
        goal = camera.sessions + 2
        daemon.wait_for(lambda: camera.sessions >= goal)
        events = daemon.api("events")["events"]
    assert "offline" in daemon.log
    assert first["id"] in [event["id"] for event in events if not event["end"]]
    assert len(events) <= 2


def test_the_limit_on_open_files_is_raised_or_the_cameras_are_refused(cli, serve, media, tmp_path):
    with rtsp(media) as camera:
        cameras = "".join(f"[camera {n}]\nsource = {camera.url}\nfps = 1\n" for n in range(12))
        daemon = serve(cameras, under=["prlimit", "--nofile=48:"])
        for number in range(12):
            daemon.wait_for_state(str(number), "online")
    check = ["prlimit", "--nofile=48:48", cli.program, "check", "--config", daemon.config]
    refusal = subprocess.run(check, capture_output=True, text=True)
    assert refusal.returncode == 1 and "LimitNOFILE" in refusal.stderr
