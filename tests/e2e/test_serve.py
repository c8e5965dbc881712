"""The daemon on video files: its API, learning, reloading, and life under systemd."""

import fcntl
import os
import shutil
import signal
import socket
from datetime import datetime, timezone
from pathlib import Path

import pytest
from cameras import ffmpeg
from history import kept_updates, settle
from rig import DEFAULT_STOP, PATIENCE_SECONDS

MODEL = Path(__file__).resolve().parents[2] / "models/person"


@pytest.fixture(scope="session")
def short_clip(footage, tmp_path_factory):
    """Ten frames of the footage, which play for a second."""
    path = tmp_path_factory.mktemp("clips") / "short clip.mp4"
    ffmpeg("-i", footage, "-frames:v", 10, "-an", "-preset", "ultrafast", path)
    return path


def looping(name, source, more=""):
    return f"[camera {name}]\nsource = {source}\nloop = true\n{more}\n"


def test_finds_people_while_the_model_version_rises(serve, footage):
    daemon = serve("[learner]\nupdate_interval = 10\n" + looping("cam1", footage))

    def people_found_by_a_learned_model():
        frame = daemon.api("cameras/cam1/detections")
        return frame["model_version"] > 1 and frame["detections"] and frame

    frame = daemon.wait_for(people_found_by_a_learned_model)
    assert frame["camera"] == "cam1" and frame["frame"] > 10
    age = datetime.now(timezone.utc) - datetime.fromisoformat(frame["time"])
    assert 0 <= age.total_seconds() < 60
    for person in frame["detections"]:
        assert person["label"] == "person" and 0.5 <= person["confidence"] <= 1
        assert person["box"]["h"] > person["box"]["w"] > 0

    first_kept = daemon.wait_for(lambda: kept_updates(daemon, "cam1"))[-1]
    assert first_kept["model_version"] == 2 and first_kept["samples"] > 0
    assert len(first_kept["errors"]) == 3


def test_the_learner_has_a_lower_priority_than_detection(serve):
    daemon = serve()

    def niceness(name):
        return os.getpriority(os.PRIO_PROCESS, daemon.threads()[name])

    daemon.wait_for(lambda: niceness("egret-learner") == min(19, niceness("egret-hot") + 10))


def test_a_file_ends_or_loops_and_its_detections_can_be_paged(serve, short_clip):
    daemon = serve(f"[camera front door]\nsource = {short_clip}\n" + looping("again", short_clip))
    once = daemon.wait_for_state("front door", "ended")
    assert once["frames"] + once["dropped"] == 10 and once["error"] is None
    assert 0 < once["latency_seconds"]["p50"] <= once["latency_seconds"]["p99"]
    assert once["cpu_seconds"]["analysis"] > 0 == once["cpu_seconds"]["learning"]
    assert once["cpu_seconds"]["ingest"] > 0
    assert daemon.api("cameras/front%20door/detections")["frame"] == 10
    daemon.wait_for(lambda: daemon.api("cameras/again/detections")["frame"] > 10)

    settle(daemon)
    query = "detections?camera=front%20door&"
    everything = daemon.api(query + "limit=1000")["detections"]
    assert len(everything) > 3 and everything[0]["frame"] > everything[-1]["frame"]
    page = daemon.api(query + "limit=3")
    paged = page["detections"]
    while page["next"]:
        page = daemon.api(query + f"limit=3&cursor={page['next']}")
        paged += page["detections"]
    assert paged == everything

    middle = everything[len(everything) // 2]["time"]
    later = daemon.api(query + f"since={middle}&limit=1000")["detections"]
    earlier = daemon.api(query + f"until={middle}&limit=1000")["detections"]
    assert later and later + earlier == everything

    best = max(found["confidence"] for found in everything)
    assert daemon.api(query + f"min_confidence={best}")["detections"] == [
        found for found in everything if found["confidence"] == best
    ]


def test_the_api_needs_the_token_and_explains_its_refusals(serve):
    daemon = serve()
    assert str(daemon.token_file) in daemon.log and daemon.token not in daemon.log
    assert daemon.request("GET", "/healthz", {}) == (200, {"status": "ok", "storage": "ok"})
    for method, path in [("GET", "cameras"), ("POST", "reload"), ("GET", "nothing")]:
        for headers in [{}, {"Authorization": f"Bearer {daemon.token[:-1]}"}]:
            status, body = daemon.request(method, f"/api/v1/{path}", headers)
            assert (status, body["error"]["code"]) == (401, "unauthorized")

    assert daemon.api("nothing", status=404)["error"]["code"] == "not_found"
    assert "no camera x" in daemon.api("cameras/x%FF/learner", status=404)["error"]["message"]
    assert daemon.api("logout", status=405)["error"]["message"] == "use POST"
    assert daemon.request("POST", "/api/v1/reload", {"Content-Length": "9999999"})[0] == 413
    assert daemon.request("POST", "/api/v1/reload", body="{}")[0] == 200
    for query in ["limit=0", "limit=1001", "cursor=x", "since=yesterday", "min_confidence=2"]:
        error = daemon.api(f"detections?{query}", status=400)["error"]
        assert error["message"].startswith(query.split("=")[0])


def test_a_half_sent_request_holds_up_nobody(serve, footage):
    daemon = serve(sources=[footage])
    with socket.create_connection(("127.0.0.1", daemon.port)) as idler:
        idler.sendall(b"GET /healthz HT")
        assert daemon.wait_for_frames("cam1", 3)["state"] == "online"


def test_sighup_retunes_a_camera_without_touching_its_stream(serve, footage):
    daemon = serve(looping("a", footage, "update_interval = 0"))
    before = daemon.wait_for_frames("a", 5)
    assert (before["updates"], before["model_version"]) == (0, 1)

    daemon.configure(looping("a", footage, "update_interval = 2\nthreshold = 0"))
    daemon.process.send_signal(signal.SIGHUP)
    after = daemon.wait_for_camera("a", lambda camera: camera["update_interval"] == 2)
    assert after["threshold"] == 0 and after["frames"] >= before["frames"]
    daemon.wait_for_camera("a", lambda camera: camera["updates"] > 0)
    assert "0 restarted, 1 retuned" in daemon.log and daemon.log.count("a: online") == 1


def test_a_reload_restarts_only_the_cameras_that_changed(serve, footage, tmp_path):
    model = shutil.copy(MODEL, tmp_path / "own.model")
    cheap = "fps = 2\nupdate_interval = 1"
    steady = looping("same", footage, cheap) + looping("own", footage, f"{cheap}\nmodel = {model}")
    daemon = serve(steady + looping("changed", footage, cheap) + looping("gone", footage, cheap))
    daemon.wait_for_frames("same", 1)

    os.utime(model, (0, 0))
    changed = looping("changed", footage, f"{cheap}\nmethod = paper")
    summary = daemon.reload(steady + changed + looping("new", footage, cheap))
    assert [summary[key] for key in ("added", "removed", "restarted")] == [1, 1, 2]
    names = [camera["name"] for camera in daemon.api("cameras")["cameras"]]
    assert names == ["same", "own", "changed", "new"]
    assert daemon.wait_for_frames("changed", 1)["method"] == "paper"
    assert daemon.log.count("same: online") == 1


def test_a_bad_file_leaves_the_old_settings_running(serve, footage):
    daemon = serve(looping("a", footage))
    for line in ["fsp = 5", "model = absent"]:
        error = daemon.reload(looping("a", footage, f"threshold = 0.9\n{line}"), 400)["error"]
        assert error["message"].startswith(f"{daemon.config}:7: {line.split()[0]}: ")
        assert error["message"] in daemon.log
    assert daemon.wait_for_frames("a", 2)["threshold"] == 0.7


def test_a_reload_changes_the_token_but_not_the_port(serve):
    daemon = serve()
    daemon.config.write_text("[http]\nlisten = 127.0.0.1:1\ntoken = another\n")
    assert daemon.api("reload", "POST")["needs_restart"]
    daemon.api("cameras", status=401)
    daemon.token = "another"
    assert daemon.api("cameras") == {"cameras": []}


def test_cameras_take_turns_at_a_busy_learner_and_sigterm_interrupts_it(serve, visitors):
    names, eager = ["a", "b", "c"], visitors.replace("interval = 0", "interval = 1")
    daemon = serve("".join(f"[camera {name}]\n{eager}" for name in names))
    for name in names:
        camera = daemon.wait_for_camera(name, lambda camera: camera["updates"] >= 2)
        assert camera["effective_interval"] >= 1
    daemon.stop()
    assert daemon.log.count("take turns") <= 1


def test_sigterm_ends_it_even_while_a_reload_hangs(serve):
    daemon = serve(**DEFAULT_STOP)
    daemon.config.unlink()
    os.mkfifo(daemon.config)
    daemon.process.send_signal(signal.SIGHUP)
    with daemon.config.open("w"):  # Returns once the daemon is reading, and sends it nothing.
        daemon.stop()


def test_a_bad_time_for_stopping_is_named(cli):
    environment = os.environ | {"EGRET_STOP_SECONDS": "soon"}
    assert "EGRET_STOP_SECONDS: " in cli.error("serve", "--listen", "127.0.0.1:0", env=environment)


def test_reports_to_systemd(serve, tmp_path_factory):
    """The daemon waits once ten messages are unread, so they may not come too fast."""
    path = str(tmp_path_factory.mktemp("run") / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path)
        systemd.settimeout(PATIENCE_SECONDS)
        daemon = serve(NOTIFY_SOCKET=path, WATCHDOG_USEC="4500000")

        def next_state():
            while (message := systemd.recv(4096)) == b"WATCHDOG=1":
                pass
            return message.split()[0]

        assert next_state() == b"READY=1"
        assert [systemd.recv(4096) for _ in range(2)] == [b"WATCHDOG=1"] * 2
        daemon.process.send_signal(signal.SIGHUP)
        assert [next_state(), next_state()] == [b"RELOADING=1", b"READY=1"]
        daemon.reload("nonsense", 400)
        assert [next_state(), next_state()] == [b"RELOADING=1", b"READY=1"]
        daemon.stop()
        assert next_state() == b"STOPPING=1"


def test_a_busy_port_or_storage_folder_is_one_clear_line(serve, cli, tmp_path):
    daemon = serve()
    port, folder = daemon.port, daemon.token_file.parent
    config = tmp_path / "second.conf"
    config.write_text(f"[http]\nlisten = 127.0.0.1:{port}\ntoken = x\n")
    message = cli.error("serve", "--config", config)
    assert f"second.conf:2: listen: cannot listen on 127.0.0.1:{port}: Address already" in message

    daemon.reload(f"[storage]\ndir = {folder}/../egret/\n")
    config.write_text(f"[http]\nlisten = 127.0.0.1:0\n[storage]\ndir = {folder}\n")
    message = cli.error("serve", "--config", config)
    assert f"second.conf:4: dir: another egret is using {folder}" in message


def test_the_lock_file_alone_keeps_a_daemon_out_as_on_a_network_disk(cli, tmp_path):
    config = tmp_path / "egret.conf"
    config.write_text(f"[http]\nlisten = 127.0.0.1:0\n[storage]\ndir = {tmp_path}\n")
    with open(tmp_path / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another egret is using" in cli.error("serve", "--config", config)


@pytest.mark.parametrize(
    "source, cause", [("absent.mp4", "No such file"), (__file__, "not a video")]
)
def test_a_bad_source_is_one_clear_line(cli, source, cause):
    assert f"{source}: {cause}" in cli.error("serve", source)
