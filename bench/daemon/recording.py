"""What recording adds to one camera's CPU, on footage that always has an event.

A daemon with clips and one without run side by side, so that both meet the same load. The
difference between them is noisy, so the time of the thread that writes and encodes is given too, as
a share of the other daemon's whole CPU. With no teacher and no learning, that share is largest.
"""

import time
from contextlib import ExitStack
from pathlib import Path

from daemon.clips import FOOTAGE_SECONDS, MJPEG, Clips
from daemon.running import Daemon, running
from learning.bench import print_table

# Lines for [learner] and for [teacher].
SETTINGS = {"Defaults": ("", ""), "No teacher or learning": ("update_interval = 0", "model = none")}


def writer_seconds(daemon: Daemon) -> float:
    names = Path(f"/proc/{daemon.pid}/task").glob("*/comm")
    (task,) = (name.parent for name in names if name.read_text() == "egret-clips\n")
    return int((task / "schedstat").read_text().split()[0]) / 1e9


def measure(egret: Path, clip: Path, seconds: int, learner: str, teacher: str) -> list[str]:
    with ExitStack() as stack:
        plain, recording = (
            stack.enter_context(
                running(
                    egret,
                    [clip],
                    learner=learner,
                    sections=f"[clips]\nenabled = {enabled}\n[teacher]\n{teacher}",
                )
            )
            for enabled in ("false", "true")
        )
        time.sleep(seconds)
        off, on = plain.usage(), recording.usage()
        share = 100 * writer_seconds(recording) / off.cpu_seconds
    return [
        f"{off.milliseconds_a_frame():.2f}",
        f"{on.milliseconds_a_frame():.2f}",
        f"{share:.1f}%",
    ]


def report_recording(egret: Path, clips: Clips, seconds: int) -> None:
    sources = {
        "H.264, copied": clips.busy(FOOTAGE_SECONDS),
        "MJPEG, encoded": clips.encoded("recording-mjpeg", f"-s 640x480 {MJPEG}"),
    }
    rows: list[list[str | float]] = [
        [source, settings, *measure(egret, clip, seconds, *lines)]
        for source, clip in sources.items()
        for settings, lines in SETTINGS.items()
    ]
    print(f"One 640x480 camera that always sees people, for {seconds} s; CPU ms a frame:\n")
    print_table(["Source", "Settings", "Without clips", "With clips", "Writing thread"], rows)
