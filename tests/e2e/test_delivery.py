"""Whoever heard an event start hears it end, whatever becomes of the receiver or the daemon."""

from itertools import repeat

import pytest
from history import ask_file, ids, listed, settle, told


def hook(receiver, lines=""):
    return f"[webhook all]\nurl = {receiver.url}/\n{lines}"


def begin_more(daemon):
    """Ends the open events, and waits until the next are stored."""
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    settle(daemon)
    before = ids(listed(daemon))
    daemon.api("cameras/porch", "PATCH", body={"detect": True})
    daemon.wait_for(lambda: ids(listed(daemon)) - before)


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_the_next_run_sends_what_an_outage_held_back(serve, receiver, broker, visitors, how):
    alerts = f"[mqtt]\nhost = 127.0.0.1:{broker.port}\nprefix = e\n" + hook(receiver)
    alerts += f"[webhook elsewhere]\nurl = {receiver.url}/elsewhere\nzone = lawn\n"
    before = broker.subscribe()
    daemon = serve(alerts + f"[camera porch]\n{visitors}")
    daemon.wait_for(lambda: told(receiver, "new") and before.events("e"))
    broker.stop()
    before.stop()
    receiver.answers["/"] = repeat(503)
    ended = told(receiver, "end")
    settle(daemon)
    heard = ids(listed(daemon))
    begin_more(daemon)
    begin_more(daemon)
    getattr(daemon, how)()

    receiver.deliveries, receiver.answers = [], {}
    broker.start()
    after = broker.subscribe()
    daemon.configure(alerts)
    daemon.restart()
    events = {event["id"]: event for event in listed(daemon)}
    daemon.wait_for(lambda: not ask_file(daemon, "SELECT id FROM deliveries"))
    assert set(events) - heard and not receiver.bodies("/elsewhere")
    assert ended | told(receiver, "end") == set(events)

    def story(id):
        messages = before.events("e") + after.events("e")
        return [message["type"] for message in messages if message["after"]["id"] == id]

    daemon.wait_for(lambda: all(story(id)[-1:] == ["end"] for id in events))
    for id in set(events) - heard:
        bodies = [body for body in receiver.bodies("/") if body["event"]["id"] == id]
        assert [body["type"] for body in bodies] == story(id) == ["new", "end"]
        assert [body["event"] for body in bodies] == [events[id] | {"end": None}, events[id]]


def test_spent_retries_lose_no_start_or_end(serve, receiver, visitors):
    receiver.answers["/"] = repeat(503)
    daemon = serve(f"[camera porch]\n{visitors}" + hook(receiver, "retries = 0"))
    daemon.wait_for(lambda: "gave up" in daemon.log)
    begin_more(daemon)
    receiver.deliveries, receiver.answers = [], {}
    begin_more(daemon)
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    settle(daemon)
    daemon.wait_for(lambda: not ask_file(daemon, "SELECT id FROM deliveries"))
    assert told(receiver, "new") == told(receiver, "end") == ids(listed(daemon))


def test_the_mqtt_id_moves_with_the_storage_folder(serve, broker, tmp_path):
    settings = f"token = t\n[mqtt]\nhost = 127.0.0.1:{broker.port}\n"
    daemon = serve(settings)
    daemon.token = "t"
    identity = daemon.token_file.with_name("mqtt-id").read_text().strip()
    daemon.reload(settings + f"[storage]\ndir = {tmp_path / 'moved'}\n")
    daemon.restart()
    daemon.wait_for(lambda: "mqtt: connected" in daemon.log)
    assert f"topics under egret/{identity}" in daemon.log
