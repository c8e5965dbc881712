"""Groups of one site, running side by side."""

import json

from receivers import PASSWORD, USER
from rig import Daemon

BLIND = "source = rtsp://127.0.0.1:1/\n"


def camera(name, group):
    return f"[camera {name}]\n{BLIND}group = {group}\n"


def names(daemon):
    return [each["name"] for each in daemon.api("cameras")["cameras"]]


def announced(heard):
    state = heard.state()
    topics = [topic for topic in state if topic.endswith("/config")]
    devices = [json.loads(state[topic])["device"] for topic in topics]
    return sorted(device["name"] for device in devices if device["model"] == "Camera")


def test_groups_share_a_disk_a_token_and_a_broker(egret, broker, tmp_path, request):
    (tmp_path / "token").write_text("word\n")
    (tmp_path / "broker-password").write_text(f"{PASSWORD}\n")
    (site := tmp_path / "site.conf").write_text(
        "include = d\n[http]\ntoken_file = token\n[storage]\ndir = state\n"
        f"[mqtt]\nhost = 127.0.0.1:{broker.login_port}\nprefix = site\n"
        f"user = {USER}\npassword_file = broker-password\n"
    )
    (cameras := tmp_path / "d").mkdir()
    (cameras / "1.conf").write_text(camera("gate", "north") + camera("dock", "south"))
    (cameras / "2.conf").write_text(camera("yard", "north"))
    heard = broker.subscribe()

    def start(group):
        (tmp_path / group).mkdir()
        daemon = Daemon(egret, tmp_path / group, f"include = {site}", ["--group", group], {})
        request.addfinalizer(daemon.stop)
        daemon.wait_until_listening()
        daemon.token = "word"
        return daemon

    north, south = start("north"), start("south")
    assert (names(north), names(south)) == (["gate", "yard"], ["dock"])
    assert sorted(each.name for each in (tmp_path / "state/groups").iterdir()) == ["north", "south"]
    north.wait_for(lambda: announced(heard) == ["dock", "gate", "yard"])
    south.api("cameras", "POST", 409, {"name": "gate", "source": "rtsp://127.0.0.1:1/"})

    (cameras / "2.conf").write_text(camera("yard", "south") + camera("roof", "south"))
    assert south.api("reload", "POST")["added"] == 2
    assert north.api("reload", "POST")["removed"] == 1
    north.wait_for(lambda: announced(heard) == ["dock", "gate", "roof", "yard"])

    north.stop()
    south.wait_for(lambda: heard.state()["site/north/available"] == b"offline")
    assert heard.state()["site/south/available"] == b"online"
    assert announced(heard) == ["dock", "gate", "roof", "yard"]


def test_a_reload_rereads_passwords(serve, tmp_path):
    (key := tmp_path / "key").write_text("old\n")
    daemon = serve(camera("a", "g") + "password_file = key\n" + camera("b", "g"))
    assert daemon.api("reload", "POST")["restarted"] == 0
    key.write_text("new\n")
    assert daemon.api("reload", "POST")["restarted"] == 1


def test_listen_overrides_the_file(serve, cli):
    daemon = serve(sources=["--listen", "127.0.0.1:0"])
    daemon.config.write_text("[http]\nlisten = 127.0.0.1:1\n")
    assert not daemon.api("reload", "POST")["needs_restart"]
    daemon.restart()
    assert daemon.port != 1
    assert "--listen: expected an IP address and a port" in cli.error("serve", "--listen", "8470")


def test_check_needs_only_a_groups_own_files(cli, tmp_path):
    (config := tmp_path / "site.conf").write_text(
        "[storage]\ndir = state\n[group spare]\n" + camera("a", "north") + camera("b", "south")
    )
    check = ("check", "--config", config)
    assert cli.output(*check).splitlines()[1:4] == [
        "group north: 1 camera",
        "group south: 1 camera",
        "group spare: 0 cameras",
    ]
    config.write_text(config.read_text() + "model = absent\n")
    assert "model: " in cli.error(*check)
    assert f"storage {tmp_path}/state/groups/north" in cli.output(*check, "--group", "north")
    assert "there is no group east" in cli.error(*check, "--group", "east")
