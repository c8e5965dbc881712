"""A camera's own cascades: grown from the teacher's answers, and then working without it."""

import json

import pytest
from cameras import ffmpeg
from networks import network, patches

WALKER = ("red", "48x96", "20+30*abs(mod(t,8)-4)", 10)
CAR = ("blue", "96x48", "200-30*abs(mod(t,8)-4)", 170)


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher") / "net.onnx"
    network(path)
    return path


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    return patches(tmp_path_factory.mktemp("yard") / "yard.mkv", 16, WALKER, CAR)


def tracked(cli, *arguments):
    """For each frame, the labels that have a track."""
    frames = map(json.loads, cli.output("detect", *arguments).splitlines())
    return [
        sorted(each["label"] for each in frame["detections"] if each["track"] is not None)
        for frame in frames
    ]


def test_an_export_does_the_work_alone_and_with_fewer_queries(cli, teacher, yard, tmp_path):
    model, again, stats = tmp_path / "model", tmp_path / "again", tmp_path / "stats"
    learn = [yard, "--teacher", teacher, "--learn", "--export"]
    cli.output("detect", *learn, model)
    cli.output("detect", *learn, again)
    assert model.read_bytes() == again.read_bytes()

    assert ["person"] not in tracked(cli, yard, "--teacher", "none")
    alone = tracked(cli, yard, "--teacher", "none", "--model", model)
    assert alone.count(["person"]) > 0.9 * len(alone)

    def queries(*arguments):
        found = tracked(cli, yard, "--teacher", teacher, "--stats", stats, *arguments)
        assert found.count(["person"]) > 0.9 * len(found)
        return json.loads(stats.read_text())["teacher_queries"]

    assert 0 < queries("--model", model) < 0.75 * queries()


def test_each_label_gets_its_own_cascades(cli, teacher, yard, tmp_path):
    model, both = tmp_path / "model", ["--teacher", teacher, "--labels", "person,car"]
    cli.output("detect", yard, *both, "--learn", "--export", model)
    stats = [tmp_path / "new", tmp_path / "taught"]
    tracked(cli, yard, *both, "--stats", stats[0])
    found = tracked(cli, yard, *both, "--stats", stats[1], "--model", model)
    assert found.count(["car", "person"]) > 0.9 * len(found)
    new, taught = (json.loads(path.read_text())["teacher_queries"] for path in stats)
    assert taught < new / 2


def test_with_no_teacher_people_may_stand_but_a_poster_is_unlearned(cli, footage, tmp_path):
    poster = tmp_path / "poster.mkv"
    still = "trim=end_frame=1,crop=192:160:430:120,loop=2099:1,setpts=N/TB"  # a frame a second
    ffmpeg("-i", footage, "-vf", still, "-r", 1, "-c:v", "libx264", "-preset", "ultrafast", poster)
    found = tracked(cli, poster, "--teacher", "none", "--learn")
    assert found[1500] and not found[-1]


def test_the_daemon_reports_the_work_taken_over(serve, teacher, yard):
    camera = f"[camera yard]\nsource = {yard}\nloop = true\nupdate_interval = 50\n"
    daemon = serve(f"[teacher]\nmodel = {teacher}\n{camera}")
    status = daemon.wait_for_camera("yard", lambda now: now["queries_spared"] > 0)
    assert 0 < status["agreement"] <= 1
    updates = daemon.api("cameras/yard/learner")["updates"]
    assert any(update["parts"]["student"] == "kept" for update in updates)
    assert updates[0]["teacher_queries"] > 0
    assert "egret_teacher_queries_spared_total" in daemon.raw("GET", "/metrics").body.decode()
