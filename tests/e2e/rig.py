"""The `serve` fixture, which runs the daemon and talks to it."""

import http.client
import json
import os
import re
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

# A sanitized build searches its heap for leaks before it exits.
EXIT_SECONDS = 30 if os.environ.get("SANITIZE") else 2


class Daemon:
    def __init__(self, program, folder, settings, sources, environment):
        self.config = folder / "egret.conf"
        self.token_file = folder / "state/egret/token"
        self.log_file = folder / "egret.log"
        self.configure(settings)
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [program, "serve", "--config", self.config, *sources],
                env=os.environ | {"XDG_STATE_HOME": str(folder / "state")} | environment,
                stderr=log,
            )

    def wait_for(self, look, seconds=40):
        """The first true value that `look` gives."""
        deadline = time.monotonic() + seconds
        while not (seen := look()):
            assert time.monotonic() < deadline, self.log
            time.sleep(0.03)
        return seen

    def wait_until_listening(self):
        self.wait_for(lambda: "listening" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)", self.log)[1])
        self.token = self.token_file.read_text().strip() if self.token_file.exists() else None

    @property
    def log(self):
        return self.log_file.read_text()

    def configure(self, settings):
        """The settings start on line 3, under [http]."""
        self.config.write_text(f"[http]\nlisten = 127.0.0.1:0\n{settings}")

    def request(self, method, path, headers=None, body=None):
        """The status and the parsed body."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()

    def api(self, path, method="GET", status=200):
        answered, body = self.request(method, f"/api/v1/{path}")
        assert answered == status, body
        return body

    def reload(self, settings, status=200):
        self.configure(settings)
        return self.api("reload", "POST", status)

    def camera(self, name):
        return {camera["name"]: camera for camera in self.api("cameras")["cameras"]}[name]

    def wait_for_camera(self, name, condition):
        return self.wait_for(lambda: condition(camera := self.camera(name)) and camera)

    def wait_for_state(self, name, state):
        return self.wait_for_camera(name, lambda camera: camera["state"] == state)

    def wait_for_frames(self, name, count):
        """Waits for this many more."""
        goal = self.camera(name)["frames"] + count
        return self.wait_for_camera(name, lambda camera: camera["frames"] >= goal)

    def threads(self):
        """The id of one thread of each name."""
        found = {}
        for task in Path(f"/proc/{self.process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                found[(task / "comm").read_text().strip()] = int(task.name)
        return found

    def stop(self):
        """Holds every daemon to a clean exit within two seconds, and a log of its own lines."""
        self.process.terminate()
        try:
            assert self.process.wait(timeout=EXIT_SECONDS) == 0, self.log
            assert all(line.startswith("egret: ") for line in self.log.splitlines()), self.log
        finally:
            self.process.kill()
            self.process.wait()


@pytest.fixture
def serve(egret, tmp_path):
    """Starts a daemon on a free port, and stops it after the test."""
    with ExitStack() as stack:

        def start(settings="", sources=(), **environment):
            daemon = Daemon(egret, tmp_path, settings, sources, environment)
            stack.callback(daemon.stop)
            daemon.wait_until_listening()
            return daemon

        yield start
