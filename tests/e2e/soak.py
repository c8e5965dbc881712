"""Eight cameras, with one fault after another. scripts/soak runs it; scripts/test does not."""

import os
import random
import sqlite3
import time
from contextlib import ExitStack, closing
from datetime import timedelta
from itertools import repeat
from statistics import median

from cameras import MjpegCamera, RtspCamera, ffmpeg
from web import opened

MINUTES = float(os.environ.get("EGRET_SOAK_MINUTES", 30))
PERIODS = 6  # of which the first is the warm-up
CALM_SECONDS = 8
ENCODERS = {
    "h264": "-c:v libx264 -preset veryfast -bf 0 -g 20 -b:v 700k",
    "h265": "-c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=0:keyint=20",
}


class Site:
    """The daemon and all that it talks to. Each fault mends itself before it returns."""

    def __init__(self, stack, folder, footage, serve, broker, receiver):
        self.chance = random.Random(1)
        self.broker, self.receiver = broker, receiver
        for codec, encoder in ENCODERS.items():
            once, often = folder / f"{codec}.mp4", folder / f"{codec}-often.mp4"
            ffmpeg("-i", footage, "-s", "640x480", *encoder.split(), once)
            ffmpeg("-stream_loop", 7, "-i", once, "-c", "copy", often)
        self.pictures = []
        for size in ("640x480", "800x600"):
            ffmpeg("-i", footage, "-s", size, "-frames:v", 1, folder / f"{size}.jpg")
            self.pictures.append((folder / f"{size}.jpg").read_bytes())

        self.rtsp = [
            stack.enter_context(RtspCamera(folder / f"{codec}-often.mp4"))
            for codec in ("h264", "h264", "h264", "h264", "h265")
        ]
        self.mjpeg = MjpegCamera(self.pictures[0])
        self.mjpeg.period = 0.1
        stack.callback(self.mjpeg.stop)
        sources = {f"rtsp{number}": camera.url for number, camera in enumerate(self.rtsp)}
        sources |= {"mjpeg": self.mjpeg.url}
        sources |= dict.fromkeys(["spared", "file"], f"{folder}/h264.mp4\nloop = true")
        self.settings = (
            f"[mqtt]\nhost = 127.0.0.1:{broker.port}\n[webhook hook]\nurl = {receiver.url}/hook\n"
        ) + "".join(f"[camera {name}]\nsource = {source}\n" for name, source in sources.items())
        self.daemon = serve(self.settings)

    def hang_up(self):
        self.chance.choice(self.rtsp).tell("hang_up")

    def freeze(self):
        self.chance.choice(self.rtsp).tell("freeze")
        time.sleep(12)

    def reboot_a_camera(self):
        camera = self.chance.choice(self.rtsp)
        camera.stop()
        time.sleep(5)
        camera.start()

    def garble_and_resize(self):
        for picture in (self.pictures[0][:5000], self.pictures[1], self.pictures[0]):
            self.mjpeg.picture = picture
            time.sleep(2)

    def stop_the_broker(self):
        self.broker.stop()
        time.sleep(8)
        self.broker.start()

    def fail_the_webhook(self):
        self.receiver.answers["/hook"] = repeat(500)
        time.sleep(8)
        self.receiver.answers.clear()

    def lock_the_database(self):
        with closing(sqlite3.connect(self.daemon.token_file.with_name("events.db"))) as database:
            database.execute("BEGIN IMMEDIATE")
            time.sleep(8)

    def reload(self):
        self.daemon.reload(self.settings + "no such = key\n", status=400)
        self.daemon.reload(self.settings + "min_height = 60\n")
        time.sleep(2)
        self.daemon.reload(self.settings)

    def stall_viewers(self):
        with ExitStack() as viewers:
            for path in ("stream?frames=1", "cameras/spared/stream.mjpeg", "events.csv") * 3:
                viewers.enter_context(opened(self.daemon, f"/api/v1/{path}"))
            time.sleep(8)

    def faults(self):
        """For ever, each once in a round."""
        faults = [self.hang_up, self.freeze, self.reboot_a_camera, self.garble_and_resize]
        faults += [self.stop_the_broker, self.fail_the_webhook, self.lock_the_database]
        faults += [self.reload, self.stall_viewers]
        while True:
            yield from self.chance.sample(faults, len(faults))

    def recover(self):
        daemon = self.daemon
        time.sleep(CALM_SECONDS)
        daemon.wait_for(
            lambda: all(each["state"] == "online" for each in daemon.api("cameras")["cameras"])
        )
        daemon.wait_for(lambda: daemon.request("GET", "/healthz")[1]["storage"] == "ok")


def test_soak(footage, serve, broker, receiver, tmp_path):
    with ExitStack() as stack:
        site = Site(stack, tmp_path, footage, serve, broker, receiver)
        faults, begun, rows = site.faults(), time.monotonic(), []
        print("\n| Until | Faults | Descriptors | Threads | Resident MB |\n" + "| --- " * 5 + "|")
        for period in range(1, PERIODS + 1):
            end, samples = 60 * MINUTES * period / PERIODS, []
            while not samples or time.monotonic() - begun < end:
                next(faults)()
                site.recover()
                samples.append(site.daemon.resources())
            rows.append([median(column) for column in zip(*samples)])
            figures = " | ".join(f"{figure:.0f}" for figure in rows[-1])
            print(f"| {timedelta(seconds=end)} | {len(samples)} | {figures} |", flush=True)

        spared = site.daemon.camera("spared")
        events = site.daemon.raw("GET", "/api/v1/events.csv").body.count(b"\n") - 1
        print(f"\n{events} events, and {len(receiver.deliveries)} calls of the webhook.")
        print(f"The spared camera dropped {spared['dropped']} of {spared['frames']} frames.")
        site.daemon.stop()
    for warm, last in zip(rows[1], rows[-1]):
        assert last <= 1.05 * warm
