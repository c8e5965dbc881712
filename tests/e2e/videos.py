"""Events' clips, as the daemon gives them and as ffmpeg reads them."""

import json
import subprocess
from datetime import datetime
from functools import cache

from cameras import ffmpeg

H264 = "-c:v libx264 -preset veryfast -g 10 -sc_threshold 0 -bf 2"
H265 = "-c:v libx265 -preset ultrafast -x265-params log-level=0:keyint=10:open-gop=0"
CHEAP = "fps = 5\nmin_height = 70\nupdate_interval = 0\n"


@cache
def scene(footage, folder, name, encoder, people="1", seconds=30, size="512:256"):
    """At 10 frames a second. It is black but while `people`, an expression in t, is true."""
    path = folder / name
    filters = f"crop=512:256:192:128,drawbox=t=fill:enable='not({people})',scale={size}"
    ffmpeg("-t", seconds, "-i", footage, "-vf", filters, *encoder.split(), path)
    return path


def seconds_of(time):
    return datetime.fromisoformat(time).timestamp()


def describe(daemon, event):
    """None if it has no clip."""
    status, facts = daemon.request("GET", f"/api/v1/events/{event['id']}/clip")
    assert status in (200, 404), facts
    return facts if status == 200 else None


def end_of(facts):
    return seconds_of(facts["start"]) + facts["seconds"]


def first_event(daemon, seconds=1):
    """Once its clip is this long."""
    event = daemon.wait_for(lambda: daemon.api("events")["events"])[-1]
    daemon.wait_for(lambda: (facts := describe(daemon, event)) and facts["seconds"] >= seconds)
    return event


def download(daemon, event, path):
    answer = daemon.raw("GET", f"/api/v1/events/{event['id']}/clip.mp4")
    assert (answer.status, answer.headers["Content-Type"]) == (200, "video/mp4")
    path.write_bytes(answer.body)
    return path


def probe(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]
    (stream,) = json.loads(subprocess.check_output(command))["streams"]
    return stream


def pictures(path):
    """A checksum of each frame, all of which must decode without complaint."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-fps_mode", "passthrough"]
    result = subprocess.run([*command, "-f", "framecrc", "-"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return [line.split()[-1] for line in result.stdout.splitlines() if not line.startswith("#")]
