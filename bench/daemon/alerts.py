"""The time from people coming into view to the alert, by each way that egret sends one.

An H.264 RTSP camera shows the empty scene for longer than egret remembers anyone, and then cuts to
the footage, in which people are in plain view. The clock starts as the camera sends that frame, and
stops at the first `new`. The camera has the default settings. A real camera's encoder adds its own
delay.
"""

import json
import multiprocessing
import os
import shutil
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

from learning.bench import print_table

from daemon.clips import H264, Clips
from daemon.rtsp import rtsp_camera
from daemon.running import Daemon, running

FPS = 10
EMPTY_SECONDS = 8
CYCLE_SECONDS = 11
JPEG = b"\xff\xd8"


def entrances(clips: Clips, count: int) -> Path:
    cover = f"overlay=enable='lt(mod(n,{CYCLE_SECONDS * FPS}),{EMPTY_SECONDS * FPS})'"
    graph = f"movie={clips.empty()},setpts=0[empty];[in][empty]{cover},scale=640:480"
    options = f"-vf {graph} {H264} -b:v 700k"
    return clips.encoded("entrances", options, count * CYCLE_SECONDS)


def note(arrivals: list[float], payload: bytes) -> None:
    if json.loads(payload)["type"] == "new":
        arrivals.append(time.monotonic())


def follow_stream(daemon: Daemon, arrivals: list[float]) -> None:
    """Until the daemon stops."""
    with closing(HTTPConnection("127.0.0.1", daemon.port)) as connection:
        connection.request(
            "GET", "/api/v1/stream", None, {"Authorization": f"Bearer {daemon.token}"}
        )
        lines = connection.getresponse()
        for line in lines:
            if line == b"event: event\n":
                note(arrivals, next(lines).removeprefix(b"data: "))


@contextmanager
def broker(arrivals: list[float]) -> Iterator[str]:
    """Gives the settings that lead to it. Without a file, mosquitto listens on loopback alone."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    with subprocess.Popen([program, "-p", str(port)], stderr=subprocess.DEVNULL) as process:
        client = import_module("paho.mqtt.client").Client()
        client.on_connect = lambda *_: client.subscribe("egret/+/events")
        client.on_message = lambda _, __, message: note(arrivals, message.payload)
        client.connect_async("127.0.0.1", port)
        client.loop_start()
        try:
            yield f"[mqtt]\nhost = 127.0.0.1:{port}\n"
        finally:
            client.loop_stop()
            process.terminate()


@contextmanager
def webhook(arrivals: list[float], form: str = "json") -> Iterator[str]:
    """Gives the settings that lead to it. A phone format sends only starts."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if form == "json":
                note(arrivals, body)
            elif body.startswith(JPEG):
                arrivals.append(time.monotonic())
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/bench"
            yield f"[webhook {form}]\nformat = {form}\nurl = {url}\ncooldown = 0\n"
        finally:
            server.shutdown()


def summarise(cuts: list[float], arrivals: list[float]) -> list[str | float]:
    """How many cuts raised an alert while their people were in view, and the milliseconds."""
    in_view = CYCLE_SECONDS - EMPTY_SECONDS
    waits = [[1000 * (at - cut) for at in arrivals if 0 < at - cut < in_view] for cut in cuts]
    firsts = [round(min(each)) for each in waits if each]
    if not firsts:
        raise SystemExit("no alert arrived")
    middle = round(statistics.median(firsts))
    return [f"{len(firsts)} of {len(cuts)}", min(firsts), middle, max(firsts)]


def report_alerts(egret: Path, clips: Clips, seconds: int) -> None:
    count = max(1, seconds // CYCLE_SECONDS)
    arrivals: dict[str, list[float]] = {
        name: [] for name in ("Server-sent event", "MQTT", "Webhook", "ntfy, with its picture")
    }
    sent: "multiprocessing.Queue[float]" = multiprocessing.Queue()
    with (
        rtsp_camera(entrances(clips, count), sent=sent) as url,
        broker(arrivals["MQTT"]) as mqtt,
        webhook(arrivals["Webhook"]) as hook,
        webhook(arrivals["ntfy, with its picture"], "ntfy") as phone,
        running(egret, [url], sections=mqtt + hook + phone) as daemon,
    ):
        threading.Thread(target=follow_stream, args=(daemon, arrivals["Server-sent event"])).start()
        frames = [sent.get(timeout=30) for _ in range(count * CYCLE_SECONDS * FPS)]
    cuts = frames[EMPTY_SECONDS * FPS :: CYCLE_SECONDS * FPS]
    print(f"From people in view to the alert, at a load average of {os.getloadavg()[0]:.1f}:\n")
    print_table(
        ["Alert", "Raised", "Least, ms", "Median, ms", "Most, ms"],
        [[name, *summarise(cuts, times)] for name, times in arrivals.items()],
    )
