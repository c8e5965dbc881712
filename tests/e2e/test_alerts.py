"""Alerts: the phone formats, links, arming, schedules, cooldowns and faults."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from history import listed, pictured, settle
from phone_services import PATHS
from test_webhooks import hook, story

JPEG = b"\xff\xd8\xff"
PUBLIC = "https://egret.example.org/home"
NAME = "Tür *1* <!here> & @everyone"
ABSENT = "source = rtsp://127.0.0.1:1/\n"


def follow(daemon, link):
    """Without a token, as through a proxy that serves the public URL."""
    assert link.startswith(f"{PUBLIC}/api/")
    return daemon.raw("GET", link.removeprefix(PUBLIC), headers={})


def ids(receiver, path, change):
    return {id for kind, id in story(receiver.bodies(path)) if kind == change}


def wait_for_events(daemon, count):
    """Until this many more have begun."""
    goal = len(daemon.api("events?limit=1000")["events"]) + count
    daemon.wait_for(lambda: len(daemon.api("events?limit=1000")["events"]) >= goal)


def test_each_phone_gets_one_alert_with_words_and_a_picture(serve, services, receiver, visitors):
    daemon = serve(
        f"public_url = {PUBLIC}/\n[camera {NAME}]\n{visitors}"
        + "".join(services.hook(name, "cooldown = 3600") for name in PATHS)
        + hook(receiver, "plain")
        + hook(receiver, "linked", "links = true")
    )
    daemon.wait_for(lambda: all(services.shown.values()) and ids(receiver, "/plain", "end"))
    wait_for_events(daemon, 2)
    for name, (alert,) in services.shown.items():
        title, detail, *_ = alert.text.splitlines()
        assert re.fullmatch(rf"(Person|\d people) at {re.escape(NAME)}", title)
        assert re.fullmatch(r"Seen at \d\d:\d\d:\d\d on \w+ \d+ \w+, confidence \d+%", detail)
        picture = follow(daemon, alert.picture).body if name == "slack" else alert.picture
        assert picture.startswith(JPEG)
        assert "/clip.mp4?" in alert.links[-1]
    clip = daemon.wait_for(
        lambda: (answer := follow(daemon, alert.links[-1])).status == 200 and answer
    )
    assert clip.headers["Content-Type"] == "video/mp4"
    assert follow(daemon, services.shown["ntfy"][0].links[0]).body.startswith(JPEG)
    keys = [key for key in receiver.bodies("/plain")[0] if key != "stored"]  # if the disk was slow
    assert keys == ["type", "event", "snapshot_path"]
    assert follow(daemon, receiver.bodies("/linked")[0]["snapshot_url"]).body.startswith(JPEG)
    assert "s3cret" not in daemon.log


def test_a_refused_picture_does_not_lose_the_alert(serve, services, visitors):
    services.takes_pictures = False
    daemon = serve(
        f"public_url = {PUBLIC}\n[camera porch]\n{visitors}"
        "[zone yard]\ncamera = porch\npoints = 0,0 1,0 1,1 0,1\n"
        + services.hook("ntfy", "zone = yard\nsend = new, end")
        + services.hook("slack")
    )
    daemon.wait_for(lambda: "Person no longer at porch" in services.titles("ntfy"))
    assert "\nSeen in yard at " in services.shown["ntfy"][0].text
    assert daemon.wait_for(lambda: services.shown["slack"])[0].picture is None
    assert "without its picture, since it answered 400" in daemon.log


def test_a_link_opens_one_item_until_it_expires(serve, visitors):
    camera = f"[camera porch]\n{visitors}"
    daemon = serve(camera)
    daemon.wait_for(lambda: len(pictured(listed(daemon))) > 1)
    one, other, *_ = (event["id"] for event in pictured(listed(daemon)))
    assert "public_url" in daemon.api(f"events/{one}/links", "POST", 409)["error"]["message"]

    daemon.reload(f"public_url = {PUBLIC}\n{camera}")
    link = daemon.api(f"events/{one}/links", "POST")["snapshot_url"]
    daemon.restart()
    assert follow(daemon, link).body.startswith(JPEG)
    for changed in [
        link.replace(one, other),
        link.replace("snapshot", "thumbnail"),
        link.replace("snapshot.jpg", "clip.mp4"),
        link.replace("/snapshot.jpg", ""),
        link.replace("expires=", "expires=1"),
        re.sub(r"expires=\d+&", "", link),
        link[:-1],
    ]:
        assert follow(daemon, changed).status == 401

    daemon.reload(f"public_url = {PUBLIC}\nlink_hours = 0.001\n{camera}")
    brief = daemon.api(f"events/{one}/links", "POST")["snapshot_url"]
    daemon.wait_for(lambda: b"the link has expired" in follow(daemon, brief).body)
    assert follow(daemon, link).status == 200
    daemon.reload(f"public_url = {PUBLIC}\ntoken = another\n{camera}")
    assert follow(daemon, link).status == 401


def test_disarming_starts_no_alert_but_ends_each_and_outlasts_a_kill(serve, receiver, visitors):
    daemon = serve(f"[camera porch]\n{visitors}" + hook(receiver, "door"))
    assert daemon.camera("porch")["armed"]
    daemon.wait_for(lambda: ids(receiver, "/door", "new") - ids(receiver, "/door", "end"))
    assert not daemon.api("cameras/porch", "PATCH", body={"armed": False})["armed"]
    settle(daemon)
    earlier = {event["id"] for event in daemon.api("events")["events"]}
    wait_for_events(daemon, 4)
    daemon.wait_for(lambda: ids(receiver, "/door", "new") == ids(receiver, "/door", "end"))
    started = ids(receiver, "/door", "new")
    assert started <= earlier

    daemon.wait_for_frames("porch", 2)
    daemon.kill()
    daemon.restart()
    assert not daemon.camera("porch")["armed"]
    wait_for_events(daemon, 2)
    assert ids(receiver, "/door", "new") == ids(receiver, "/door", "end") == started
    daemon.api("cameras/porch", "PATCH", body={"armed": True})
    daemon.wait_for(lambda: ids(receiver, "/door", "new") - started)


def test_hours_days_labels_and_cooldown_choose_the_alerts(serve, receiver, visitors):
    now = datetime.utcnow() + timedelta(hours=9)
    hours = [f"{now + timedelta(hours=offset):%H:%M}" for offset in (-1, 1)]
    daemon = serve(
        f"[camera porch]\n{visitors}"
        + hook(receiver, "now", f"hours = {hours[0]}-{hours[1]}\nlabel = dog, person")
        + hook(receiver, "later", f"hours = {hours[1]}-{hours[0]}")
        + hook(receiver, "another-day", f"days = {now + timedelta(days=3):%a}")
        + hook(receiver, "dogs", "label = dog")
        + hook(receiver, "calm", "cooldown = 3600"),
        TZ="JST-9",
    )
    daemon.wait_for(lambda: len(ids(receiver, "/now", "end")) > 2)
    daemon.stop()
    assert {delivery.path for delivery in receiver.deliveries} == {"/now", "/calm"}
    (_, first), end = story(receiver.bodies("/calm"))
    assert end == ("end", first)
    assert 'webhook dogs: no camera has "dog" among its labels' in daemon.log


def test_a_camera_that_stays_offline_alerts_once_and_then_recovers(
    serve, services, receiver, visitors
):
    hooks = (
        services.hook("telegram", "fault_delay = 1\nlabel = dog")
        + services.hook("slack", "fault_delay = 3600\nlabel = dog")
        + hook(receiver, "told", "faults = true\nfault_delay = 1\nlabel = dog")
        + hook(receiver, "plain", "fault_delay = 1\nlabel = dog")
    )
    daemon = serve(f"[camera shed]\n{ABSENT}{hooks}")
    daemon.wait_for(lambda: services.titles("telegram"))
    daemon.reload(f"[camera shed]\n{visitors}{hooks}")
    daemon.wait_for(lambda: len(services.titles("telegram")) > 1 < len(receiver.bodies("/told")))
    assert services.titles("telegram")[:2] == [
        "Camera shed is offline",
        "Camera shed is no longer offline",
    ]
    fault, recovery, *_ = receiver.bodies("/told")
    assert fault["type"] == "fault" and recovery == fault | {"type": "recovery"}
    assert (fault["fault"]["kind"], fault["fault"]["camera"]) == ("camera", "shed")
    assert not services.shown["slack"] and not receiver.bodies("/plain")


def test_failing_storage_alerts(serve, services, tmp_path):
    (tmp_path / "state/egret/events.db").mkdir(parents=True)
    daemon = serve(services.hook("discord", "fault_delay = 0"))
    assert daemon.wait_for(lambda: services.titles("discord")) == ["Storage is failing"]
    (tmp_path / "state/egret/events.db").rmdir()
    daemon.wait_for(lambda: "Storage works again" in services.titles("discord"))


def test_a_test_shows_the_answer_and_no_secret(serve, services, receiver, visitors):
    other_way = services.hook("telegram").replace("\nchat = -100", "/sendMessage?chat_id=-100")
    daemon = serve(
        f"[camera porch]\n{visitors}"
        + "".join(services.hook(name, "label = dog") for name in PATHS)
        + other_way.replace("[webhook telegram]", "[webhook query]\nlabel = dog")
        + other_way.replace("[webhook telegram]", "[webhook wrong]\nlabel = dog").replace(
            "-100", "7"
        )
        + hook(receiver, "json", "label = dog")
        + "[webhook away]\nurl = http://127.0.0.1:1/\nlabel = dog\n"
    )
    daemon.wait_for_state("porch", "online")
    names = [webhook["name"] for webhook in daemon.api("webhooks")["webhooks"]]
    results = {name: daemon.api(f"webhooks/{name}/test", "POST") for name in names}
    assert [name for name in names if not results[name]["delivered"]] == ["wrong", "away"]
    assert results["wrong"]["status"] == 400 and "chat not found" in results["wrong"]["answer"]
    assert results["away"]["status"] is None and "connect" in results["away"]["answer"]
    assert "s3cret" not in str([results, daemon.api("webhooks")])
    assert all(services.titles(name)[0] == "Test from egret" for name in PATHS)
    assert services.shown["ntfy"][0].picture.startswith(JPEG)
    assert receiver.bodies("/json") == [{"type": "test"}]


def test_a_test_that_hangs_does_not_hold_up_a_stop(serve, receiver):
    receiver.answers = {"/slow": iter([None])}
    daemon = serve(hook(receiver, "slow"))
    with ThreadPoolExecutor() as pool:
        test = pool.submit(daemon.api, "webhooks/slow/test", "POST", 503)
        daemon.wait_for(lambda: receiver.deliveries)
        daemon.stop()
        assert "error" in test.result()


def test_home_assistant_gets_the_arming_switch_and_live_pictures(serve, broker, visitors):
    settings = f"[camera porch]\n{visitors}[mqtt]\nhost = 127.0.0.1:{broker.port}\nprefix = e\n"
    heard = broker.subscribe()
    daemon = serve(settings)
    assert daemon.wait_for(lambda: heard.payloads("e/porch/live/picture"))[0].startswith(JPEG)
    assert heard.state()["e/porch/armed/state"] == b"ON"
    heard.publish("e/porch/armed/set", "OFF")
    daemon.wait_for(lambda: heard.state()["e/porch/armed/state"] == b"OFF")
    assert not daemon.camera("porch")["armed"] and daemon.camera("porch")["detect"]

    daemon.reload(f"{settings}[storage]\nsnapshots = false\n")
    daemon.wait_for(lambda: b'"live":{"platform":"camera"}' in b"".join(heard.state().values()))
    daemon.wait_for_frames("porch", 3)
    count = len(heard.payloads("e/porch/live/picture"))
    daemon.wait_for_frames("porch", 10)
    assert len(heard.payloads("e/porch/live/picture")) == count


def test_check_shows_a_phone_format_with_its_defaults(cli, tmp_path):
    lines = "format = ntfy\nhours = 22-6\n"
    (tmp_path / "conf").write_text(f"[webhook a]\nurl = http://127.0.0.1:1/\n{lines}")
    shown = cli.output("check", "--config", tmp_path / "conf")
    assert "send new, format ntfy, hours 22-6, cooldown 30\n" in shown


@pytest.mark.parametrize(
    "lines, message",
    [
        ("format = sms", "format: expected json or ntfy"),
        ("format = telegram", "Telegram needs a line chat"),
        ("chat = 1", "chat: it is only for format = telegram"),
        ("hours = 10pm-6am", "hours: expected a range of the 24-hour clock"),
        ("days = weekend", "days: expected days"),
        ("[http]\npublic_url = egret.example.org", "public_url: expected a URL"),
    ],
)
def test_a_bad_setting_is_named(cli, tmp_path, lines, message):
    (tmp_path / "conf").write_text(f"[webhook a]\nurl = http://127.0.0.1:1/\n{lines}\n")
    assert message in cli.error("check", "--config", tmp_path / "conf")


def test_failing_clips_alert_until_they_are_written_again(serve, services, visitors, tmp_path):
    (clips := tmp_path / "state/egret/clips").parent.mkdir(parents=True)
    clips.touch()
    hook = services.hook("discord", "fault_delay = 1\nlabel = dog")
    daemon = serve(f"[camera porch]\n{visitors}{hook}")
    daemon.wait_for(lambda: "Storage is failing" in services.titles("discord"))
    clips.unlink()
    daemon.wait_for(lambda: "Storage works again" in services.titles("discord"))
