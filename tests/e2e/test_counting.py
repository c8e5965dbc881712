"""Counting lines: in the configuration, the API, MQTT and the page."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from browser import camera
from cameras import ffmpeg
from history import settle

pytest_plugins = ["browser"]

RELEASED = Path(__file__).parents[1] / "fixtures/version-0.1.0"
OFFLINE = "[camera porch]\nsource = rtsp://127.0.0.1:1/\n"
ENDS = [[0.35, 0], [0.35, 1]]
LINE = "[line =door]\ncamera = porch\npoints = 0.35,0 0.35,1\n"


@pytest.fixture(scope="module")
def walkers(footage, tmp_path_factory):
    """Six seconds, in which people cross the line."""
    clip = tmp_path_factory.mktemp("counting") / "clip.avi"
    ffmpeg("-t", 6, "-i", footage, "-vf", "crop=512:256:192:128", "-q:v", 3, clip)
    return clip


def totals(daemon, line):
    rows = daemon.api(f"crossings?line={line}")["crossings"]
    return sum(row["in"] for row in rows), sum(row["out"] for row in rows)


def metric(daemon, direction):
    labels = f'camera="porch",line="=door",label="person",direction="{direction}"'
    text = daemon.raw("GET", "/metrics").body.decode()
    found = re.search(f"^egret_crossings_total{{{labels}}} (.*)", text, re.M)
    return found and int(found[1])


def test_crossings_are_told_everywhere_and_outlast_a_kill(serve, walkers, broker):
    def on_mqtt():
        state = heard.state()
        return tuple(int(state.get(f"egret/porch/line/=door/person/{way}", -1)) for way in ways)

    def is_told(counts):
        return on_mqtt() == tuple(metric(daemon, way) for way in ways) == counts

    ways, heard = ("in", "out"), broker.subscribe()
    mqtt = f"[mqtt]\nhost = 127.0.0.1:{broker.port}\nprefix = egret\n"
    reverse = "[line reverse]\ncamera = porch\npoints = 0.35,1 0.35,0\n"
    daemon = serve(mqtt + camera("porch", walkers) + LINE + reverse, TZ="Asia/Kolkata")
    daemon.wait_for(lambda: sum(totals(daemon, "%3Ddoor")))
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    settle(daemon)
    counts = totals(daemon, "%3Ddoor")
    assert totals(daemon, "reverse") == counts[::-1]
    daemon.wait_for(lambda: is_told(counts))

    rows = daemon.api("crossings?camera=porch&label=person")["crossings"]
    assert rows[0]["hour"].endswith(":00:00+05:30")
    assert not daemon.api("crossings?until=2020-01-01T00:00:00Z")["crossings"]
    assert not daemon.api("crossings?label=car")["crossings"]
    table = csv.DictReader(daemon.raw("GET", "/api/v1/crossings.csv").body.decode().splitlines())
    assert next(table) == {key: str(value) for key, value in rows[0].items()} | {"line": "'=door"}

    announced = [json.loads(text) for topic, text in heard.state().items() if "/config" in topic]
    sensors = {each["components"]["in"]["name"] for each in announced if "in" in each["components"]}
    assert sensors == {"=door person in", "Reverse person in"}
    assert len({each["device"]["identifiers"][0] for each in announced}) == 1

    daemon.kill()
    heard.messages.clear()
    daemon.restart()
    assert daemon.api("crossings")["crossings"] == rows
    daemon.wait_for(lambda: is_told(counts))


def test_a_released_database_gains_counts_which_follow_renamed_lines(serve, tmp_path):
    def events():
        with closing(sqlite3.connect(storage / "events.db")) as database:
            return database.execute("SELECT id, start, zones FROM events").fetchall()

    storage = shutil.copytree(RELEASED / "storage", tmp_path / "state/egret")
    before = events()
    daemon = serve(OFFLINE)
    assert daemon.api("crossings") == {"crossings": []}
    daemon.stop()
    assert before and events() == before
    with closing(sqlite3.connect(storage / "events.db")) as database, database:
        rows = [("a", 1, 2), ("b", 3, 4)]
        database.executemany("INSERT INTO crossings VALUES ('porch', ?, 'person', 0, ?, ?)", rows)

    daemon.restart()
    zones = [{"name": name, "kind": "line", "points": ENDS} for name in "ab"]
    daemon.api("cameras/porch/zones", "PUT", body={"zones": zones, "renamed": {"a": "b", "b": "a"}})
    daemon.wait_for(lambda: (totals(daemon, "a"), totals(daemon, "b")) == ((3, 4), (1, 2)))


@pytest.mark.parametrize("points", ["0.5,0.5", "0.5,0.5 0.5,0.5", "0,0 1,0 1,1"])
def test_a_line_needs_two_points(cli, tmp_path, points):
    config = tmp_path / "egret.conf"
    config.write_text(f"{OFFLINE}[line door]\ncamera = porch\npoints = {points}\n")
    assert ":5: points: a line needs two" in cli.error("check", "--config", config)


def test_a_line_drawn_in_the_page_shows_its_counts(serve, walkers, page):
    daemon = serve(camera("porch", walkers))
    page.log_in(daemon)
    page.go("cameras", "porch", "counts")
    page.click("Draw a line")
    page.click("Add line")
    page.type("Name", "door")
    page.drag((0.3, 0.6), (0.35, 0.02))
    page.drag((0.7, 0.6), (0.35, 0.98))
    page.click("Swap in and out")
    page.click("Save")
    (line,) = daemon.wait_for(lambda: daemon.api("cameras/porch/zones")["zones"])
    assert line["kind"] == "line" and line["points"][0][1] > 0.9

    page.click("Counts")
    page.find(".counts h2", "door")
    page.wait_for(lambda: sum(map(int, page.texts(".counts dd"))) > 0)
