"""MQTT and Home Assistant's discovery, against a real mosquitto."""

import json
import re
import signal
import socket
from contextlib import ExitStack

from receivers import PASSWORD, USER
from rig import DEFAULT_STOP, Daemon

BLIND = "source = rtsp://127.0.0.1:1/\n"
EVERYWHERE = "points = 0,0 1,0 1,1 0,1\n"
FIELDS = set(
    "id camera label score top_score frame_time start_time end_time box area current_zones "
    "entered_zones stationary false_positive has_snapshot has_clip sub_label active".split()
)


def mqtt(broker, more="prefix = e\n"):
    return f"[mqtt]\nhost = 127.0.0.1:{broker.port}\n{more}"


def zone(name, camera):
    return f"[zone {name}]\ncamera = {camera}\n{EVERYWHERE}"


def ids(events, change):
    return {event["after"]["id"] for event in events if event["type"] == change}


def devices(state):
    """By their models and names."""
    found = [json.loads(state[topic]) for topic in state if topic.endswith("/config")]
    return {(each["device"]["model"], each["device"]["name"]): each for each in found}


def wait_until(daemon, heard, topic, payload):
    daemon.wait_for(lambda: heard.state().get(topic) == payload)


def wait_for_people(daemon, heard, topic="e/porch/person"):
    daemon.wait_for(lambda: int(heard.state().get(topic, 0)) > 0 and heard.events("e"))


def wait_for_ends(daemon, *subscribers):
    def have_all_ended():
        events = [event for each in subscribers for event in each.events("e")]
        return ids(events, "new") <= ids(events, "end")

    daemon.wait_for(have_all_ended)


def test_tells_of_people_obeys_the_switch_and_says_goodbye(serve, broker, visitors):
    heard = broker.subscribe()
    heard.publish("e/porch/detect/set", "OFF", retain=True)
    daemon = serve(mqtt(broker) + f"[camera porch]\n{visitors}" + zone("yard", "porch"))
    wait_for_people(daemon, heard)
    wait_for_people(daemon, heard, "e/yard/person")
    daemon.wait_for(lambda: heard.payloads("e/porch/person/snapshot"))
    assert heard.payloads("e/porch/person/snapshot")[0].startswith(b"\xff\xd8")
    daemon.wait_for(lambda: "ignored e/porch/detect/set" in daemon.log)

    first = heard.events("e")[0]
    after = first["after"]
    assert first["type"] == "new" and set(first["before"]) == set(after) == FIELDS
    assert (after["camera"], after["label"], after["end_time"]) == ("porch", "person", None)
    assert after["current_zones"] == after["entered_zones"] == ["yard"]
    assert first["before"]["current_zones"] == first["before"]["entered_zones"] == []
    assert first["before"]["false_positive"] and not after["false_positive"]

    heard.publish("e/porch/detect/set", "OFF")
    wait_until(daemon, heard, "e/porch/detect/state", b"OFF")
    for topic in ("e/porch/person", "e/yard/person"):
        wait_until(daemon, heard, topic, b"0")
    kept = broker.retained()
    assert kept["e/porch/person"] == kept["e/yard/person"] == b"0"
    assert kept["e/porch/stream/state"] == b"ON" and kept["e/available"] == b"online"
    assert not [topic for topic in kept if topic.endswith(("snapshot", "events"))]

    heard.publish("e/porch/detect/set", "on")
    wait_for_people(daemon, heard)
    daemon.stop()
    wait_until(daemon, heard, "e/available", b"offline")
    wait_for_ends(daemon, heard)
    assert ids(heard.events("e"), "new") == ids(heard.events("e"), "end")
    reviews = [json.loads(payload) for payload in heard.payloads("e/reviews")]
    assert ids(reviews, "new") == ids(reviews, "end") == ids(heard.events("e"), "new")
    assert not ids(reviews, "update") and reviews[-1]["after"]["end_time"]
    review = reviews[0]["after"]
    assert (review["camera"], review["severity"], review["end_time"]) == ("porch", "alert", None)
    data = [review["data"][key] for key in ("detections", "objects", "zones", "sub_labels")]
    assert data == [[after["id"]], ["person"], ["yard"], []]
    assert heard.state()["e/porch/person"] == b"0" and len(devices(broker.retained())) == 2


def test_announces_devices_and_removes_those_that_go(serve, broker):
    heard = broker.subscribe()
    porch, shed = f"[camera porch]\n{BLIND}", f"[camera shed]\n{BLIND}"
    mask = f"[mask street]\ncamera = porch\n{EVERYWHERE}"
    daemon = serve(
        mqtt(broker) + porch + shed + zone("yard", "porch") + zone("yard", "shed") + mask
    )
    wait_until(daemon, heard, "e/available", b"online")
    found = devices(heard.state())
    assert set(found) == {("Camera", "porch"), ("Camera", "shed"), ("Zone", "yard")}
    camera = found["Camera", "porch"]
    assert camera["origin"]["name"] == "egret" and camera["availability_topic"] == "e/available"
    assert {
        part["name"]: (
            part["platform"],
            part.get("state_topic") or part.get("image_topic") or part["topic"],
        )
        for part in camera["components"].values()
    } == {
        "Person occupancy": ("binary_sensor", "e/porch/person"),
        "Person count": ("sensor", "e/porch/person"),
        "Person snapshot": ("image", "e/porch/person/snapshot"),
        "Detect": ("switch", "e/porch/detect/state"),
        "Armed": ("switch", "e/porch/armed/state"),
        "Live": ("camera", "e/porch/live/picture"),
        "Stream": ("binary_sensor", "e/porch/stream/state"),
    }
    assert camera["components"]["detect"]["command_topic"] == "e/porch/detect/set"
    assert camera["components"]["armed"]["command_topic"] == "e/porch/armed/set"

    topic = f"homeassistant/device/{camera['device']['identifiers'][0]}/config"
    heard.publish("homeassistant/status", "online")
    daemon.wait_for(lambda: len(heard.payloads(topic)) == 2)

    daemon.reload(mqtt(broker) + porch + shed)
    daemon.wait_for(
        lambda: len(devices(heard.state())) == 2 and "e/yard/person" not in heard.state()
    )
    assert daemon.log.count("mqtt: connected") == 1

    daemon.configure(mqtt(broker) + porch)
    daemon.restart()
    daemon.wait_for(lambda: not [topic for topic in heard.state() if "shed" in topic])
    assert devices(broker.retained()) == {("Camera", "porch"): camera}

    changes = daemon.reload(mqtt(broker, "prefix = f\ndiscovery = off\n") + porch)
    assert changes["restarted"] == 0
    daemon.wait_for(lambda: {topic.split("/")[0] for topic in broker.retained()} == {"f"})


def test_keeps_odd_names_apart(serve, broker):
    heard = broker.subscribe()
    names = ["a b", "a_b", "a+b", "a#b", "a%2Bb", "aéb", "aèb", "events", "available"]
    daemon = serve(mqtt(broker) + "".join(f'[camera "{name}"]\n{BLIND}' for name in names))
    drawn = {"zones": [{"name": "late", "points": [[0, 0], [1, 0], [1, 1]]}]}
    daemon.api("cameras/events/zones", "PUT", body=drawn)
    daemon.reload(daemon.config.read_text().split("\n", 2)[2] + f"[camera late]\n{BLIND}")
    daemon.wait_for(lambda: "e/late%zone/person" in heard.state())

    heard.publish("e/a%2Bb/detect/set", "OFF")
    wait_until(daemon, heard, "e/a%2Bb/detect/state", b"OFF")
    assert re.findall("camera (.*): detection switched", daemon.log) == ["a+b"]

    kept = broker.retained()
    assert set(heard.payloads("e/available")) == {b"online"} and not heard.payloads("e/events")
    found = devices(kept).values()
    assert len({each["components"]["count"]["state_topic"] for each in found}) == len(names) + 2
    unique = [part["unique_id"] for each in found for part in each["components"].values()]
    assert len(set(unique)) == len(unique)
    assert all(re.fullmatch(r"[\w-]+", each, re.ASCII) for each in unique)


def test_two_machines_share_a_broker(egret, serve, broker, tmp_path):
    heard = broker.subscribe()
    settings = mqtt(broker, "") + f"[camera porch]\n{BLIND}"
    (tmp_path / "other").mkdir()
    daemons = [serve(settings), Daemon(egret, tmp_path / "other", settings, (), {})]
    try:
        one, other = (
            daemon.wait_for(lambda: re.search(r"topics under (egret/\w+)", daemon.log))[1]
            for daemon in daemons
        )
        wait_until(daemons[1], heard, f"{other}/available", b"online")
        assert one != other and "lost" not in daemons[0].log + daemons[1].log
    finally:
        daemons[1].kill()
    wait_until(daemons[0], heard, f"{other}/available", b"offline")

    daemons[0].restart()
    daemons[0].wait_for(lambda: heard.payloads(f"{one}/available")[-2:] == [b"offline", b"online"])
    assert len([topic for topic in broker.retained() if topic.endswith("/config")]) == 2


def test_says_once_why_it_cannot_connect(serve, broker):
    daemon = serve()

    def expect(lines, words):
        start = len(daemon.log)
        daemon.reload(f"[mqtt]\n{lines}\n")
        daemon.wait_for(lambda: "mqtt: c" in daemon.log[start:])
        assert words in daemon.log[start:]

    login = f"host = localhost:{broker.login_port}\nuser = {USER}\n"
    expect(login + "password = wrong-s3cret", "refused the login")
    daemon.wait_for(lambda: broker.log.count("not authori") >= 3)
    assert daemon.log.count("cannot connect") == 1
    expect(login + f'password = "{PASSWORD}"', "mqtt: connected")

    trust = f"ca_file = {broker.ca_file}"
    expect("host = 127.0.0.1:1", "Connection refused; check host and port")
    expect(f"host = mqtts://localhost:{broker.tls_port}", "certificate is not trusted")
    expect(f"host = 127.0.0.1:{broker.tls_port}\n{trust}", "is for another name")
    expect(f"host = localhost:{broker.tls_port}", "MQTT without TLS")
    expect(f"host = mqtts://localhost:{broker.port}", "TLS")
    expect(f"host = localhost:{broker.tls_port}\n{trust}", "mqtt: connected")
    assert "s3cret" not in daemon.log


def test_trusts_the_authorities_of_the_system(serve, broker):
    settings = f"[mqtt]\nhost = mqtts://localhost:{broker.tls_port}\n"
    daemon = serve(settings, SSL_CERT_FILE=str(broker.ca_file))
    daemon.wait_for(lambda: "mqtt: c" in daemon.log)
    assert "mqtt: connected" in daemon.log


def test_outlasts_an_outage_and_ends_what_it_began(serve, broker, visitors):
    before = broker.subscribe()
    daemon = serve(mqtt(broker) + f"[camera porch]\n{visitors}")
    wait_for_people(daemon, before)
    broker.stop()
    before.stop()
    daemon.wait_for(lambda: "cannot connect" in daemon.log)
    daemon.wait_for_frames("porch", 5)

    daemon.process.send_signal(signal.SIGSTOP)  # until someone listens
    try:
        broker.start()
        during = broker.subscribe()
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    wait_until(daemon, during, "e/available", b"online")
    during.publish("e/porch/detect/set", "OFF")
    wait_until(daemon, during, "e/porch/detect/state", b"OFF")
    assert devices(during.state())
    wait_for_ends(daemon, before, during)  # or they could be lost with the broker
    wait_until(daemon, during, "e/porch/person", b"0")
    during.publish("e/porch/detect/set", "ON")
    wait_for_people(daemon, during)

    broker.stop()
    during.stop()
    daemon.stop()
    broker.start()
    after = broker.subscribe()
    daemon.restart()
    earlier = before.events("e") + during.events("e")
    daemon.wait_for(lambda: ids(earlier, "new") <= ids(earlier + after.events("e"), "end"))


def test_ends_what_a_killed_run_left_open(serve, broker, receiver, visitors):
    heard = broker.subscribe()
    alerts = mqtt(broker) + f"[webhook hook]\nurl = {receiver.url}/\n"
    daemon = serve(alerts + f"[camera porch]\n{visitors}")
    wait_for_people(daemon, heard)
    stored = daemon.wait_for(
        lambda: {event["id"] for event in daemon.api("events")["events"] if not event["end"]}
    )
    daemon.kill()
    wait_until(daemon, heard, "e/available", b"offline")

    daemon.configure(alerts + f"[camera porch]\n{BLIND}")
    daemon.restart()
    wait_until(daemon, heard, "e/available", b"online")
    assert heard.state()["e/porch/person"] == b"0"
    daemon.wait_for(lambda: stored <= ids(heard.events("e"), "end"))
    daemon.wait_for(
        lambda: stored
        <= {body["event"]["id"] for body in receiver.bodies("/") if body["type"] == "end"}
    )


def test_a_broker_that_never_answers_holds_nothing_up(serve, broker, visitors):
    with ExitStack() as stack:
        hole = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        stack.enter_context(socket.create_connection(hole.getsockname()))  # later ones hang
        lost = f"[mqtt]\nhost = 127.0.0.1:{hole.getsockname()[1]}\n"
        camera = f"[camera porch]\n{visitors}"
        daemon = serve(lost + camera, **DEFAULT_STOP)
        daemon.wait_for_frames("porch", 5)
        assert "egret-dial" in daemon.threads()

        heard = broker.subscribe()
        daemon.reload(mqtt(broker) + camera)
        wait_for_people(daemon, heard)
        daemon.reload(lost + camera)
        wait_until(daemon, heard, "e/available", b"offline")
        daemon.stop()
