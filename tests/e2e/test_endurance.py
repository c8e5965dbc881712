"""Kills at random moments, and reloads under load. scripts/endure runs many more of each."""

import http.client
import os
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from threading import Event

import pytest
from cameras import ffmpeg
from networks import network
from web import news, opened

KILLS = int(os.environ.get("EGRET_KILLS", 4))
RELOADS = int(os.environ.get("EGRET_RELOADS", 12))
KEEPS_PACE = "EGRET_KEEPS_PACE" in os.environ  # an optimised build, on a machine with time for it

CUT_OFF = (OSError, http.client.HTTPException, ValueError)


@pytest.fixture(scope="module")
def walk(footage, tmp_path_factory):
    """Every round of it begins and ends events."""
    path = tmp_path_factory.mktemp("endurance") / "walk.avi"
    ffmpeg("-i", footage, "-vf", "crop=384:288:320:100", "-frames:v", 30, "-q:v", 3, path)
    return path


def camera(name, walk, interval, height=60):
    return (
        f"[camera {name}]\nsource = {walk}\nloop = true\n"
        f"min_height = {height}\nupdate_interval = {interval}\n"
    )


def zones(name):
    return {"zones": [{"name": str(name), "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}]}


class Promises:
    """What a daemon has told its clients, from one run to the next."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.events = {}  # whether each has a snapshot
        self.versions = {}
        self.zone = None

    def listen(self):
        with suppress(*CUT_OFF), opened(self.daemon, "/api/v1/stream") as response:
            for name, data in news(response):
                if name == "event" and data["type"] != "update" and data.get("stored", True):
                    self.events[data["event"]["id"]] = data["event"]["snapshot"]
                elif name == "camera":
                    self.versions[data["name"]] = data["model_version"]

    def redraw(self):
        with suppress(*CUT_OFF):
            for number in count((self.zone or 0) + 2):
                self.daemon.api("cameras/a/zones", "PUT", body=zones(number))
                self.zone = number
                time.sleep(0.02)

    def reset(self):
        """A learner that starts afresh soon has a new version to write."""
        with suppress(*CUT_OFF):
            while True:
                if (self.daemon.api("cameras/b/learner")["updates"] or [{}])[0].get("kept"):
                    self.daemon.raw("POST", "/api/v1/cameras/b/learner/reset")
                time.sleep(0.05)

    def check(self):
        daemon = self.daemon
        for event, has_snapshot in self.events.items():
            daemon.wait_for(lambda: daemon.api(f"events/{event}")["end"])
            if has_snapshot:
                assert daemon.raw("GET", f"/api/v1/events/{event}/snapshot.jpg").status == 200
        for name, version in self.versions.items():
            assert daemon.camera(name)["model_version"] >= version
        if self.zone:
            (drawn,) = daemon.api("cameras/a/zones")["zones"]
            assert int(drawn["name"]) >= self.zone
        assert "set aside" not in daemon.log


@pytest.mark.unsanitized
def test_kills_lose_nothing_that_was_announced(cli, serve, walk, tmp_path):
    """The learner never rests, and zones are saved all the time, so most kills interrupt one."""
    chance = random.Random(1)
    cameras = camera("a", walk, 5) + camera("b", walk, 2) + "method = paper\n"
    daemon = serve("[learner]\ncpu_budget = 1\n" + cameras)
    promises, announced = Promises(daemon), {}
    for kill in range(KILLS):
        if kill % 4 == 3:  # as it starts, and mends what the last kill left
            daemon.kill()
            daemon.launch()
            time.sleep(chance.uniform(0, 0.15))
        else:
            with ThreadPoolExecutor() as clients:
                jobs = list(map(clients.submit, [promises.listen, promises.redraw, promises.reset]))
                try:
                    daemon.wait_for(lambda: announced or any(promises.events.copy().values()))
                    time.sleep(chance.uniform(0, 2.5))
                finally:
                    daemon.kill()
            for job in jobs:
                job.result()
        daemon.kill()
        daemon.restart()
        promises.check()
        announced |= promises.events
        promises.events = {}

    promises.events = announced
    promises.check()
    for name in "ab":
        if daemon.camera(name)["model_version"] > 1:
            export = daemon.raw("GET", f"/api/v1/cameras/{name}/learner/export")
            (tmp_path / "export").write_bytes(export.body)
            assert "person" in cli.output("model", tmp_path / "export")
    daemon.stop()

    folder = daemon.token_file.parent
    with closing(sqlite3.connect(folder / "events.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(f"{KILLS} kills, {len(announced)} events, model versions {promises.versions}")


ROUTES = ["/metrics", "/api/v1/cameras", "/api/v1/events", "/api/v1/detections?limit=10"]
ROUTES += [
    f"/api/v1/cameras/{name}/{route}"
    for name in ("steady", "changing", "guest")
    for route in ("detections", "learner", "zones", "picture.jpg?boxes=1&width=100")
]


def test_reloads_under_load_leave_the_other_cameras_alone(serve, walk, tmp_path):
    """The sanitizers find the races and the leaks, and fail the daemon's exit."""
    steady = camera("steady", walk, 10)
    daemon = serve(steady, EGRET_TEACHER=str(network(tmp_path / "net.onnx")))
    done = Event()

    def ask(seed):
        chance, answers = random.Random(seed), 0
        while not done.wait(0.01):
            status = daemon.raw("GET", route := chance.choice(ROUTES)).status
            assert status == 200 or (status in (404, 503) and "steady" not in route), route
            answers += 1
        return answers

    def follow():
        """A restart would count its frames from 1 again."""
        numbers = []
        with opened(daemon, "/api/v1/stream?frames=1&camera=steady") as response:
            for name, data in news(response):
                if name == "frame":
                    numbers.append(data["frame"])
                if done.is_set() and len(numbers) > 1:
                    return numbers

    def reload(turn):
        changing = camera("changing", walk, interval=2 + turn % 3, height=60 + turn // 2 % 2)
        guest = camera("guest", walk, 2) + "[zone all]\ncamera = guest\npoints = 0,0 1,0 1,1\n"
        summary = daemon.reload(steady + changing + guest * (turn % 4 > 1))
        assert (summary["added"], summary["removed"]) == (turn % 4 == 2 or not turn, turn in leaves)
        assert summary["restarted"] == (turn > 0 and turn % 2 == 0)
        if turn % 10 == 3:  # long enough for events and updates
            daemon.wait_for_frames("changing", 8)

    leaves = range(4, RELOADS, 4)
    before = daemon.wait_for_frames("steady", 1)
    with ThreadPoolExecutor() as clients:
        askers, follower = [clients.submit(ask, seed) for seed in range(2)], clients.submit(follow)
        try:
            for turn in range(RELOADS):
                reload(turn)
        finally:
            done.set()
    numbers, answers = follower.result(), sum(asker.result() for asker in askers)
    assert numbers == sorted(set(numbers))
    assert daemon.log.count("camera steady: online") == 1
    daemon.wait_for_camera("steady", lambda camera: camera["teacher_queries"] > 0)
    if KEEPS_PACE:
        assert daemon.camera("steady")["dropped"] == before["dropped"]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
    print(f"{RELOADS} reloads, {answers} requests, {len(numbers)} frames of the steady camera")
