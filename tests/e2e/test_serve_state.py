"""What a camera has learned outlasts the daemon."""

import pytest
from cameras import ffmpeg
from conftest import ROOT
from history import kept_updates


@pytest.fixture(scope="module")
def walk(footage, tmp_path_factory):
    """The busy middle of the footage, which costs a third of the whole to watch."""
    path = tmp_path_factory.mktemp("state") / "walk.avi"
    ffmpeg("-i", footage, "-vf", "crop=512:256:200:120", "-frames:v", 300, "-q:v", 3, path)
    return path


def camera(walk, more=""):
    return f"[camera porch]\nsource = {walk}\nloop = true\nupdate_interval = 10\n{more}"


def frozen(walk, more=""):
    return camera(walk, more).replace("interval = 10", "interval = 0")


@pytest.fixture
def learned(serve, walk, tmp_path):
    """The last version that a daemon showed before it was killed, and the folder that it wrote."""
    daemon = serve(camera(walk))
    seen = daemon.wait_for_camera("porch", lambda camera: camera["model_version"] > 1)
    daemon.kill()
    (folder,) = (tmp_path / "state/egret/learned/porch").iterdir()
    return seen["model_version"], folder


def test_it_survives_a_kill_and_belongs_to_one_method(serve, walk, learned):
    version, folder = learned
    assert folder.stat().st_mode & 0o777 == 0o700
    assert (folder / "knowledge").stat().st_mode & 0o777 == 0o600
    daemon = serve(frozen(walk))
    restored = daemon.wait_for_frames("porch", 1)["model_version"]
    assert restored >= version
    assert daemon.api("cameras/porch/detections")["model_version"] == restored

    daemon.reload(frozen(walk, "method = paper"))
    assert daemon.camera("porch")["model_version"] == 1
    daemon.reload(frozen(walk))
    assert daemon.camera("porch")["model_version"] == restored


def test_a_damaged_file_is_set_aside(serve, walk, learned):
    _, folder = learned
    spoiled = (folder / "knowledge").read_bytes()[:-1]
    (folder / "knowledge").write_bytes(spoiled)
    daemon = serve(frozen(walk))
    assert daemon.wait_for_frames("porch", 1)["model_version"] == 1
    assert "damaged" in daemon.log and "set aside" in daemon.log
    assert [path.read_bytes() for path in folder.glob("knowledge.refused-*")] == [spoiled]


def test_learning_goes_on_where_nothing_can_be_written(serve, walk, tmp_path):
    (tmp_path / "state/egret").mkdir(parents=True)
    (tmp_path / "state/egret/learned").write_text("not a folder")
    daemon = serve(camera(walk))
    daemon.wait_for_camera("porch", lambda camera: camera["model_version"] > 2)
    assert daemon.log.count("would not survive a restart") == 1


def test_a_small_budget_stretches_the_interval(serve, walk):
    settings = camera(walk, "method = paper").replace("interval = 10", "interval = 1")
    daemon = serve("[learner]\ncpu_budget = 0.01\n" + settings)
    seen = daemon.wait_for_camera(
        "porch", lambda camera: camera["frames"] >= 20 and camera["updates"]
    )
    assert seen["updates"] <= 0.3 * seen["frames"] and seen["effective_interval"] > 1


def test_rollback_export_and_reset(cli, serve, walk, tmp_path):
    def steer(action, outcome):
        daemon.api(f"cameras/porch/learner/{action}", "POST", 202)
        return daemon.wait_for(
            lambda: (last := daemon.api("cameras/porch/learner")["updates"][0])["outcome"]
            == outcome
            and last
        )

    def export():
        answer = daemon.raw("GET", "/api/v1/cameras/porch/learner/export")
        assert answer.status == 200, answer.body
        path = tmp_path / "learned.model"
        path.write_bytes(answer.body)
        return path

    def found_by(model):
        return cli.output("detect", clip, "--model", model, "--threshold", 0)

    clip = tmp_path / "clip.y4m"
    ffmpeg("-i", walk, "-frames:v", 15, clip)
    daemon = serve(frozen(walk))
    daemon.api("cameras/porch/learner/export", status=409)
    daemon.reload(camera(walk))
    daemon.wait_for_camera("porch", lambda camera: camera["model_version"] > 2)

    rolled = steer("rollback", "rolled_back")
    daemon.reload(camera(walk))
    later = daemon.wait_for_frames("porch", 12)
    assert later["paused"] and later["model_version"] == rolled["model_version"]
    exported = export()
    assert "one camera's scene" in cli.output("model", exported)
    before_reset = exported.read_bytes()

    assert steer("reset", "reset")["model_version"] == rolled["model_version"] + 1
    assert export().read_bytes() != before_reset
    assert found_by(exported) == found_by(ROOT / "models/person")

    resumed = daemon.api("cameras/porch/learner/resume", "POST")
    assert not resumed["paused"]
    daemon.wait_for_camera("porch", lambda camera: camera["updates"] > resumed["updates"])


def test_switches_outlast_the_camera_and_the_daemon(serve, walk):
    def switches():
        seen = daemon.camera("porch")
        return seen["paused"], seen["detect"]

    daemon = serve(frozen(walk))
    daemon.api("cameras/porch/learner/pause", "POST")
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    assert daemon.reload(frozen(walk, "fps = 5"))["restarted"] == 1
    assert switches() == (True, False)

    daemon.restart()
    assert switches() == (True, False) and "detection stays off" in daemon.log
    daemon.api("cameras/porch/learner/resume", "POST")
    assert daemon.reload(frozen(walk))["restarted"] == 1
    assert switches() == (False, False)


def test_a_reset_is_not_lost_to_a_reload_that_restarts_the_camera(serve, walk, learned):
    daemon = serve(frozen(walk))
    version = daemon.camera("porch")["model_version"]
    for fps in (5, 6):  # The second time there is nothing to forget.
        daemon.api("cameras/porch/learner/reset", "POST", 202)
        assert daemon.reload(frozen(walk, f"fps = {fps}"))["restarted"] == 1
        assert daemon.camera("porch")["model_version"] == version + 1


def test_a_rollback_and_the_updates_outlast_a_kill(serve, walk):
    daemon = serve(camera(walk))
    version = daemon.wait_for(lambda: kept_updates(daemon, "porch"))[0]["model_version"]
    daemon.kill()
    daemon = serve(frozen(walk))
    earlier = daemon.api("cameras/porch/learner")["updates"]
    assert version in [update["model_version"] for update in earlier if update["kept"]]
    answer = daemon.api("cameras/porch/learner/rollback", "POST", 202)
    daemon.kill()
    daemon.restart()
    rollback, *rest = daemon.api("cameras/porch/learner")["updates"]
    seen = daemon.camera("porch")
    assert rest == earlier and rollback["outcome"] == "rolled_back"
    assert seen["model_version"] == answer["model_version"] > version
    assert seen["paused"] and seen["updates"] == len(earlier) + 1
