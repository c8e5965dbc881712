"""What a busy camera's history writes to the disk in a day, scaled up from a few minutes.

The kernel counts the bytes of the store's writer, so the learner's files are left out. A full store
deletes as much as it adds, and overwrites what it deletes, so the run ends by deleting everything.
TMPDIR must be on a disk.
"""

import re
import time
from pathlib import Path

from daemon.clips import FOOTAGE_SECONDS, Clips
from daemon.running import running
from learning.bench import print_table

SECONDS_PER_DAY = 86400


def bytes_written(task: Path) -> int:
    return int(re.findall(r"(?m)^write_bytes: (\d+)", (task / "io").read_text())[0])


def measure(egret: Path, clip: Path, snapshots: str, seconds: int) -> list[str | float]:
    with running(egret, [clip], sections=f"snapshots = {snapshots}") as daemon:
        time.sleep(seconds)
        (writer,) = (
            name.parent
            for name in Path(f"/proc/{daemon.pid}/task").glob("*/comm")
            if name.read_text() == "egret-store\n"
        )
        daemon.ask("PATCH", "/api/v1/cameras/cam0", {"detect": False})
        daemon.ask("DELETE", "/api/v1/events?camera=none")  # which empties the log
        stored, adding = (daemon.storage / "events.db").stat().st_size, bytes_written(writer)
        events = sum(each["count"] for each in daemon.get("events/counts")["counts"])
        daemon.ask("DELETE", "/api/v1/events?camera=cam0")
        sizes = stored, adding, bytes_written(writer) - adding
    scale = SECONDS_PER_DAY / seconds
    return [snapshots, round(events * scale), *(round(size * scale / 1e6) for size in sizes)]


def report_wear(egret: Path, clips: Clips, seconds: int) -> None:
    rows = [
        measure(egret, clips.busy(FOOTAGE_SECONDS), each, seconds) for each in ("true", "false")
    ]
    print(f"A day of one 640x480 camera that always sees people, from {seconds} s; sizes in MB:\n")
    print_table(["`snapshots`", "Events", "Stored", "Written to add", "To delete"], rows)
