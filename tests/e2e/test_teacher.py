"""The teacher in the daemon: labels, reloads, and a teacher that is starved, hung or absent."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, Cli
from networks import endless_if_coloured, network, patches, slow_zero
from rig import DEFAULT_STOP, Daemon
from web import form

BACK_AND_FORTH = "20+25*abs(mod(t,6)-3)"
PERSON = ("red", "48x112", BACK_AND_FORTH, 10)
CAR = ("blue", "112x64", f"80+{BACK_AND_FORTH}", 160)


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """The lines of a camera in which a person and a car keep moving."""
    clip = patches(tmp_path_factory.mktemp("street") / "street.mkv", 6, PERSON, CAR)
    return f"source = {clip}\nloop = true\nupdate_interval = 0\n"


@pytest.fixture
def teacher(tmp_path):
    """Its section, with the file named from the configuration's folder."""
    network(tmp_path / "net.onnx")
    return "[teacher]\nmodel = net.onnx\n"


def wait_for_events(daemon, query):
    return daemon.wait_for(lambda: daemon.api(f"events?{query}")["events"])


def wait_for_teacher(daemon, state):
    line = f'egret_teacher_state{{state="{state}"}} 1\n'.encode()
    daemon.wait_for(lambda: line in daemon.raw("GET", "/metrics").body)
    return daemon.wait_for(lambda: (now := daemon.api("teacher"))["state"] == state and now)


def predictions(daemon, picture):
    headers, body = form(api_key=daemon.token, image=picture.read_bytes())
    status, answer = daemon.request("POST", "/v1/vision/detection", headers, body)
    assert status == 200, answer
    return sorted(each["label"] for each in answer["predictions"])


def test_labels_reach_events_zones_mqtt_and_home_assistant(serve, broker, teacher, street):
    heard = broker.subscribe()
    cameras = f"[camera both]\n{street}labels = car, person\n[camera plain]\n{street}"
    zone = "[zone road]\ncamera = both\npoints = 0,0.7 1,0.7 1,1 0,1\n"
    daemon = serve(f"{teacher}{cameras}{zone}[mqtt]\nhost = 127.0.0.1:{broker.port}\nprefix = e\n")

    car = wait_for_events(daemon, "camera=both&label=car&zone=road")[0]
    assert car["box"]["w"] > car["box"]["h"]
    assert wait_for_events(daemon, "camera=both&label=person")[0]["zones"] == []
    assert {each["label"] for each in wait_for_events(daemon, "camera=plain")} == {"person"}
    stored = daemon.wait_for(lambda: daemon.api("detections?label=car")["detections"])
    assert {(each["camera"], each["label"]) for each in stored} == {("both", "car")}

    counts = {"e/both/car": b"1", "e/both/person": b"1", "e/road/car": b"1", "e/road/person": b"0"}
    daemon.wait_for(lambda: counts.items() <= heard.state().items())
    assert heard.payloads("e/both/car/snapshot") and "e/plain/car" not in heard.state()
    configs = [json.loads(text) for topic, text in heard.state().items() if "/config" in topic]
    both = [each for each in configs if each["device"]["name"] == "both"]
    assert len({each["device"]["identifiers"][0] for each in both}) == 1
    entities = [entity for each in both for entity in each["components"].values()]
    assert len({entity["unique_id"] for entity in entities}) == len(entities) == 10
    assert {"Car count", "Person count", "Detect"} <= {entity["name"] for entity in entities}

    camera, status = daemon.camera("both"), wait_for_teacher(daemon, "working")
    assert (camera["label"], camera["labels"]) == ("person", ["car", "person"])
    assert 0 < camera["teacher_queries"] < status["queries"]
    assert camera["cpu_seconds"]["teacher"] > 0 and status["classes"] == ["person", "car", "dog"]

    marked = daemon.api(f"events/{car['id']}/feedback", "POST", body={"correct": False})
    assert marked["false_positive"] and not marked["correction"]


def test_a_reload_keeps_the_network_unless_a_changed_file_fits(serve, teacher, street, tmp_path):
    settings = f"{teacher}[camera a]\n{street}"
    daemon = serve(settings)
    assert daemon.reload(settings.replace("onnx\n", "onnx\ncpu_budget = 0.3\n"))["restarted"] == 0
    assert daemon.api("teacher")["cpu_budget"] == 0.3

    refusal = daemon.reload(settings + "labels = bus\n", 400)["error"]["message"]
    assert "labels: the teacher has no class 'bus'" in refusal
    refusal = daemon.reload(settings.replace("onnx\n", "onnx\ndevice = abacus\n"), 400)
    assert "ABACUS" in refusal["error"]["message"]
    (tmp_path / "net.onnx").write_text("<html>Not found</html>")
    assert "cannot be a teacher" in daemon.reload(settings, 400)["error"]["message"]
    asked = daemon.camera("a")["teacher_queries"]
    daemon.wait_for_camera("a", lambda camera: camera["teacher_queries"] > asked)

    network(tmp_path / "net.onnx", "yolov8", names=["person", "bus", "fox"])
    assert daemon.reload(settings + "labels = bus\n")["restarted"] == 1
    wait_for_events(daemon, "label=bus")
    daemon.reload(f"[teacher]\nmodel = None\n[camera a]\n{street}")
    assert wait_for_teacher(daemon, "off")["classes"] == []
    daemon.wait_for(lambda: "egret-teacher" not in daemon.threads())


def test_check_covers_the_teacher(cli, teacher, street, tmp_path):
    (config := tmp_path / "egret.conf").write_text(f"{teacher}[camera a]\n{street}labels = dog\n")
    understood = cli.output("check", "--config", config)
    assert f"teacher: model {tmp_path}/net.onnx, 3 classes" in understood
    assert "a: labels dog" in understood
    (tmp_path / "net.onnx").write_text("no")
    assert f"{config}:2: model: " in cli.error("check", "--config", config)


def test_deepstack_reports_the_teachers_classes(serve, teacher, tmp_path):
    picture = patches(tmp_path / "street.png", 1, PERSON, CAR)
    daemon = serve(teacher)
    assert predictions(daemon, picture) == ["car", "person"]
    daemon.reload(f"deepstack_labels = person\n{teacher}")
    assert predictions(daemon, picture) == ["person"]


def test_a_starved_teacher_leaves_the_cascade_to_alert(serve, teacher, visitors, tmp_path):
    network(tmp_path / "net.onnx", delay=slow_zero)
    daemon = serve(f"{teacher}cpu_budget = 0.001\n[camera a]\n{visitors}[camera b]\n{visitors}")
    assert "cpu_budget" in wait_for_teacher(daemon, "overloaded")["reason"]
    wait_for_events(daemon, "camera=a")
    wait_for_events(daemon, "camera=b")


def test_a_hung_teacher_holds_up_nothing(serve, teacher, street, visitors, tmp_path):
    network(tmp_path / "net.onnx", delay=endless_if_coloured)
    settings = f"{teacher}[camera a]\n{street}"
    daemon = serve(settings, **DEFAULT_STOP)
    wait_for_teacher(daemon, "hung")
    daemon.wait_for_frames("a", 5)
    assert predictions(daemon, patches(tmp_path / "car.png", 1, CAR)) == []

    settings += f"[camera b]\n{visitors}"
    assert daemon.reload(settings)["added"] == 1
    wait_for_events(daemon, "camera=b")

    network(tmp_path / "net.onnx")
    daemon.reload(settings)
    wait_for_events(daemon, "camera=a&label=person")
    assert daemon.api("teacher")["state"] != "hung"
    daemon.stop()


def test_without_the_runtime_the_cascade_runs_alone(egret, teacher, visitors, footage, tmp_path):
    program = tmp_path / "prefix/bin/egret"
    for source, copy in [(egret, program), (ROOT / "models/person", "share/egret/models/person")]:
        (path := Path(tmp_path / "prefix", copy)).parent.mkdir(parents=True)
        shutil.copy(source, path)

    result = Cli(program).run("detect", footage, "--fps", 0.1, "--teacher", tmp_path / "net.onnx")
    assert '"person"' in result.stdout and result.stderr.count("cascade alone") == 1

    daemon = Daemon(program, tmp_path, f"{teacher}[camera a]\n{visitors}", [], {})
    try:
        daemon.wait_until_listening()
        assert "no inference runtime" in wait_for_teacher(daemon, "absent")["reason"]
        wait_for_events(daemon, "camera=a")
        daemon.api("reload", "POST")
        assert daemon.log.count("cascade alone") == 1
    finally:
        daemon.stop()
