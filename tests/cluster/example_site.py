"""The example in deploy/, with real cameras and a real broker, and what a scheduler owes it."""

import json
import re
import shutil
import time
from datetime import datetime
from pathlib import Path
from urllib.error import HTTPError

import cameras
import pytest
import receivers
from machines import HUB, fetch, wait_for

GROUPS = {"north": ["gate", "lobby"], "south": ["dock", "yard"]}
ZONE = {"name": "lawn", "points": [[0, 0], [1, 0], [1, 1]]}
USER_ID = 847


class Site:
    """`locate` gives a group's address, and is set by the scheduler's trial."""

    def __init__(self, folder, camera, broker):
        self.folder = shutil.copytree(Path(__file__).parents[2] / "deploy", folder / "deploy")
        self.subscriber = broker.subscribe()
        self.source = f"rtsp://{HUB}:{camera.port}/live"
        self.locate = None
        self.secrets = {
            "token": "the-first-full-token",
            "read-token": "the-read-only-token",
            "broker-password": receivers.PASSWORD,
        } | {f"{group}-password": cameras.PASSWORD for group in GROUPS}
        self.token = self.secrets["token"]
        for file in self.folder.glob("site/*.conf"):
            text = file.read_text().replace("broker.example.org", f"{HUB}:{broker.login_port}")
            file.write_text(re.sub(r"rtsp://\S+", self.source, text))
        # So that four cameras leave CPU to the scheduler, and soon have learned something.
        self.append("site", "fps = 5\nmin_height = 70\nupdate_interval = 30\n")

    def file(self, name):
        return self.folder / f"site/{name}.conf"

    def append(self, name, text):
        self.file(name).write_text(self.file(name).read_text() + text)

    def api(self, group, path, method="GET", body=None):
        return fetch(f"http://{self.locate(group)}/api/v1/{path}", self.token, method, body)

    def cameras(self, group):
        return {camera["name"]: camera for camera in self.api(group, "cameras")["cameras"]}

    def is_watched(self, group):
        now = self.cameras(group)
        return all(now[name]["state"] == "online" and now[name]["frames"] for name in GROUPS[group])

    def wait_until_watched(self):
        for group in GROUPS:
            wait_for(lambda: self.is_watched(group))
            assert sorted(self.cameras(group)) == GROUPS[group]

    def announced(self, group):
        """The last message of each event that the broker has passed on."""
        events = [message["after"] for message in self.subscriber.events(f"egret/site/{group}")]
        return {event["id"]: event for event in events}

    def wait_until_heard(self):
        """The broker has a new event from every camera."""
        old = {group: self.announced(group).keys() for group in GROUPS}

        def heard(group):
            events = self.announced(group)
            return {events[number]["camera"] for number in events.keys() - old[group]}

        wait_for(lambda: all(heard(group) >= set(names) for group, names in GROUPS.items()))

    def check_reload(self, submit):
        """`submit` hands the files and the secrets to the scheduler."""
        frames = self.cameras("north")["gate"]["frames"]
        self.append("north", f"[camera shed]\nsource = {self.source}\ngroup = north\nfps = 1\n")
        self.token = self.secrets["token"] = "the-second-full-token"
        started = time.monotonic()
        submit()
        wait_for(lambda: self.cameras("north").get("shed", {}).get("frames"))
        wait_for(lambda: self.is_watched("south"))
        print(f"\nA new camera and a new token took {time.monotonic() - started:.0f} s.")
        assert self.cameras("north")["gate"]["frames"] > frames
        with pytest.raises(HTTPError, match="401"):
            fetch(f"http://{self.locate('south')}/api/v1/cameras", "the-first-full-token")


class Record:
    """What a group has stored and learned, to be found again after a failure."""

    def __init__(self, site, group):
        self.site, self.group, self.zones = site, group, f"cameras/{GROUPS[group][0]}/zones"
        self.drawn = site.api(group, self.zones, "PUT", {"zones": [ZONE]})
        wait_for(lambda: min(self.versions().values()) > 1)
        self.ended = wait_for(self.ended_events)
        self.files = {
            path: wait_for(lambda: site.api(group, path))
            for number in list(self.ended)[:3]
            for path in (f"events/{number}/snapshot.jpg", f"events/{number}/clip.mp4")
        }
        self.learned = self.versions()

    def versions(self):
        return {name: each["model_version"] for name, each in self.site.cameras(self.group).items()}

    def ended_events(self):
        events = self.site.announced(self.group)
        return {number: event for number, event in events.items() if event["end_time"]}

    def check(self):
        site, group = self.site, self.group
        versions = self.versions()
        assert all(versions[name] >= version for name, version in self.learned.items()), versions
        assert site.api(group, self.zones) == self.drawn
        announced = site.announced(group)
        events = f"http://{site.locate(group)}/api/v1/events"  # once, since asking is slow
        for number, event in announced.items():
            stored = fetch(f"{events}/{number}", site.token)
            assert stored["camera"] == event["camera"]
            if event["end_time"]:
                end = datetime.fromisoformat(stored["end"]).timestamp()
                assert end == pytest.approx(event["end_time"], abs=0.002)
        for path, content in self.files.items():
            now = site.api(group, path)
            # A clip runs on after its event, so it may have grown.
            assert now == content if path.endswith(".jpg") else len(now) >= len(content)
        print(f"Kept: {len(announced)} events, and model versions {json.dumps(self.learned)}.")


def start_prometheus(machine, site, config):
    machine.write("read-token", site.secrets["read-token"])
    config = machine.write("prometheus.yml", f"global: {{scrape_interval: 2s}}\n{config}")
    machine.start("prometheus", f"--config.file={config}", "--storage.tsdb.path=/var/lib/metrics")


def wait_until_scraped(machine):
    """That Prometheus sees every camera's frames rise, under its group."""

    def rising():
        query = "rate(egret_frames_total%5B8s%5D)%3E0"
        found = fetch(f"http://{machine.address}:9090/api/v1/query?query={query}")["data"]["result"]
        return {(each["metric"]["group"], each["metric"]["camera"]) for each in found}

    wait_for(lambda: rising() >= {(group, name) for group in GROUPS for name in GROUPS[group]})
