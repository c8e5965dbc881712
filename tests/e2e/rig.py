"""The `serve` fixture, which runs the daemon and talks to it."""

import http.client
import json
import os
import re
import subprocess
import time
from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

import pytest

# These only end a test that has failed, so they allow for a sanitized build on a busy machine.
PATIENCE_SECONDS = 300
EXIT_SECONDS = 90

# A busy machine would cut a stop short. A test in which something hangs asks for the default.
SLOW_STOP = {"EGRET_STOP_SECONDS": "60"}
DEFAULT_STOP = {"EGRET_STOP_SECONDS": ""}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Daemon:
    def __init__(self, program, folder, settings, sources, environment, under=()):
        self.config = folder / "egret.conf"
        self.token_file = folder / "state/egret/token"
        self.log_file = folder / "egret.log"
        self.command = [*under, program, "serve", "--config", self.config, *sources]
        state = {"XDG_STATE_HOME": str(folder / "state")}
        self.environment = os.environ | state | SLOW_STOP | environment
        self.configure(settings)
        self.launch()

    def launch(self):
        self.killed = False
        self.launched = datetime.now(timezone.utc)
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stderr=log)

    def wait_for(self, look):
        """The first true value that `look` gives."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (seen := look()):
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return seen

    def wait_until_listening(self):
        self.wait_for(lambda: "listening" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"https?://127\.0\.0\.1:(\d+)", self.log)[1])
        self.token = self.token_file.read_text().strip() if self.token_file.exists() else None

    @property
    def log(self):
        return self.log_file.read_text()

    def configure(self, settings):
        """The settings start on line 3, under [http]."""
        self.config.write_text(f"[http]\nlisten = 127.0.0.1:0\n{settings}")

    def raw(self, method, path, headers=None, body=None):
        """Sends the token unless there are headers, and a dict or a list as JSON."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"}
        if isinstance(body, (dict, list)):
            headers, body = {"Content-Type": "application/json"} | headers, json.dumps(body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def request(self, method, path, headers=None, body=None):
        """The status and the parsed body."""
        answer = self.raw(method, path, headers, body)
        return answer.status, json.loads(answer.body)

    def api(self, path, method="GET", status=200, body=None):
        answered, body = self.request(method, f"/api/v1/{path}", body=body)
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

    def tasks(self):
        """The name and id of each thread."""
        for task in Path(f"/proc/{self.process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                yield (task / "comm").read_text().strip(), int(task.name)

    def threads(self):
        """The id of one thread of each name."""
        return dict(self.tasks())

    def thread_count(self, name):
        return sum(each == name for each, _ in self.tasks())

    def resources(self):
        """Descriptors, threads, and resident megabytes."""
        process = Path(f"/proc/{self.process.pid}")
        kilobytes = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1])
        return len(os.listdir(process / "fd")), len(os.listdir(process / "task")), kilobytes / 1024

    def kill(self):
        """With SIGKILL."""
        self.killed = True
        self.process.kill()
        self.process.wait()

    def restart(self):
        """Stops it unless it was killed. The folder stays; the port and the log are new."""
        self.stop()
        self.launch()
        self.wait_until_listening()

    def stop(self):
        """Holds every daemon to a clean exit, and a log of its own lines."""
        if self.killed:
            return
        self.process.terminate()
        try:
            assert self.process.wait(timeout=EXIT_SECONDS) == 0, self.log
            assert all(line.startswith("egret: ") for line in self.log.splitlines()), self.log
        finally:
            self.kill()


@pytest.fixture
def serve(egret, tmp_path):
    """Starts a daemon on a free port, and stops it after the test.

    `under` is a command that becomes the daemon, as `nice` does.
    """
    with ExitStack() as stack:

        def start(settings="", sources=(), under=(), **environment):
            daemon = Daemon(egret, tmp_path, settings, sources, environment, under)
            stack.callback(daemon.stop)
            daemon.wait_until_listening()
            return daemon

        yield start
