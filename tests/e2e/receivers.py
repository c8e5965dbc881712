"""Where alerts arrive, on loopback: a real mosquitto, and an HTTP server for webhooks.

The fixtures are `broker`, `receiver`, and `visitors` for someone to raise the alerts.
"""

import getpass
import json
import os
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import paho.mqtt.client as mqtt
import pytest
from cameras import ffmpeg, reserve_port
from rig import PATIENCE_SECONDS

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
USER = "egret"
PASSWORD = "s3cret p@ss/#1"


def make_certificates(folder):
    """An authority in ca.pem, and server.pem and server.key, which it signs for localhost."""

    def make(name, *options):
        command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(
            [*command.split(), *files, *options], cwd=folder, check=True, capture_output=True
        )

    make("ca")
    make("server", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=DNS:localhost")


class Subscriber:
    """Hears every topic, from the retained ones on."""

    def __init__(self, port):
        self.messages = []
        subscribed = threading.Event()
        self.client = mqtt.Client()
        self.client.on_connect = lambda client, *_: client.subscribe("#", 1)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = lambda client, data, message: self.messages.append(message)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        assert subscribed.wait(PATIENCE_SECONDS)

    def publish(self, topic, payload, retain=False):
        self.client.publish(topic, payload, 1, retain).wait_for_publish(PATIENCE_SECONDS)

    def payloads(self, topic):
        return [message.payload for message in self.messages if message.topic == topic]

    def state(self):
        """The last payload of each topic that has not been cleared."""
        latest = {message.topic: message.payload for message in self.messages}
        return {topic: payload for topic, payload in latest.items() if payload}

    def events(self, prefix):
        return [json.loads(payload) for payload in self.payloads(f"{prefix}/events")]

    def stop(self):
        self.client.disconnect()
        self.client.loop_stop()


class Broker:
    """Anyone may use `port`; `login_port` wants USER and PASSWORD; `tls_port` is under `ca_file`.

    Only `login_port` is at `login_address`. Nothing outlasts a stop.
    """

    def __init__(self, folder, stack, login_address="127.0.0.1"):
        self.folder, self.stack, self.login_address = folder, stack, login_address
        self.port, self.login_port, self.tls_port = (
            stack.enter_context(reserve_port()).getsockname()[1] for _ in range(3)
        )
        self.ca_file = folder / "ca.pem"
        folder.mkdir()
        make_certificates(folder)
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", "users", USER, PASSWORD], cwd=folder, check=True
        )
        self.start()
        stack.callback(self.stop)

    def start(self):
        anonymous = "127.0.0.1\nallow_anonymous true"
        listeners = {
            self.port: anonymous,
            self.login_port: f"{self.login_address}\npassword_file users",
            self.tls_port: f"{anonymous}\ncertfile server.pem\nkeyfile server.key",
        }
        lines = [f"user {getpass.getuser()}", "per_listener_settings true"]
        lines += [f"listener {port} {rest}" for port, rest in listeners.items()]
        (self.folder / "conf").write_text("\n".join(lines) + "\n")
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen([MOSQUITTO, "-c", "conf"], cwd=self.folder, stderr=log)
        while " running" not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.02)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def subscribe(self):
        subscriber = Subscriber(self.port)
        self.stack.callback(subscriber.stop)
        return subscriber

    def retained(self):
        """The payloads that it keeps, by topic."""
        subscriber = Subscriber(self.port)
        subscriber.publish("fence", "after the retained ones")
        while not subscriber.payloads("fence"):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        subscriber.stop()
        return {message.topic: message.payload for message in subscriber.messages if message.retain}

    def stop(self):
        self.process.kill()
        self.process.wait()


class Delivery(NamedTuple):
    path: str
    headers: dict
    body: dict


class ReceiverHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.deliveries.append(Delivery(self.path, dict(self.headers), body))
        status = next(self.server.answers.get(self.path, iter([])), 200)
        if status is None:
            self.server.closing.wait()
            return
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.end_headers()
            self.wfile.write(f"no topic\nat {self.path}\n".encode())

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    """`answers` has an iterator of statuses for a path, where None hangs. After it comes 200."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), ReceiverHandler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.deliveries = []
        self.answers = {}
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def bodies(self, path):
        return [delivery.body for delivery in self.deliveries if delivery.path == path]

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def broker(tmp_path):
    with ExitStack() as stack:
        yield Broker(tmp_path / "broker", stack)


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture(scope="session")
def visitors(footage, tmp_path_factory):
    """The lines of a camera that is cheap to watch, and always has people in view."""
    clip = tmp_path_factory.mktemp("visitors") / "clip.avi"
    ffmpeg("-t", 4, "-i", footage, "-vf", "crop=512:256:192:128", "-q:v", 3, clip)
    return f"source = {clip}\nloop = true\nfps = 5\nmin_height = 70\nupdate_interval = 0\n"
