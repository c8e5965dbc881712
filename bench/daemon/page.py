"""The home page with many cameras, in the Chromium that the tests drive, on the same machine.

The cameras are small, and have no teacher and no learning, which leaves the cores to the browser.
The page fetches pictures only of cameras in view, so it is also measured zoomed out until all are.
"""

import statistics
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from daemon.clips import H264, Clips
from daemon.load import FROZEN
from daemon.running import Daemon, running
from learning.bench import print_table

TESTS = Path(__file__).resolve().parents[2] / "tests/e2e"
SCREEN = 1920, 1080
ZOOMS = 1, 0.07  # 64 cameras fit at the second
LOADS = 3
OPEN_SECONDS = 10  # two of the page's heartbeats

# Notes when every camera has a tile, and each tile in view has been painted.
WATCH = """
    performance.setResourceTimingBufferSize(1e6);
    window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
        const all = [...document.querySelectorAll(".tile canvas")];
        const due = all.filter((each) => each.getBoundingClientRect().top < innerHeight);
        if (all.length === %d && due.every((each) => each.hasAttribute("width"))) {
            observer.disconnect();
            resolve([due.length, performance.now()]);
        }
    }).observe(document, { subtree: true, attributeFilter: ["width"] }));
"""
REQUESTS = 'return performance.getEntriesByType("resource").map((each) => each.name)'


def load(tab: Any, daemon: Daemon) -> tuple[int, int]:
    """With an empty cache. Gives the cameras in view, and the ms until all have a picture."""
    tab.driver.get("about:blank")
    tab.devtools("Network.clearBrowserCache")
    tab.driver.get(f"http://127.0.0.1:{daemon.port}/#token={daemon.token}")
    in_view, milliseconds = tab.run("return shown")
    return in_view, round(milliseconds)


def measure_page(tab: Any, daemon: Daemon, zoom: float) -> list[str | float]:
    tab.emulate([round(side / zoom) for side in SCREEN], scale=zoom)
    in_view, times = zip(*(load(tab, daemon) for _ in range(LOADS)))
    tab.run("performance.clearResourceTimings()")
    start = time.perf_counter()
    time.sleep(OPEN_SECONDS)
    requests = tab.run(REQUESTS)
    span = time.perf_counter() - start
    pictures = sum("/picture.jpg" in address for address in requests)
    rates = pictures / span, (len(requests) - pictures) / span
    return [f"{zoom:.0%}", in_view[0], statistics.median(times), max(times), *rates]


def report_page(egret: Path, clips: Clips, count: int) -> None:
    sys.path.append(str(TESTS))
    browser = import_module("browser")
    sources = [clips.encoded("small", f"-s 320x240 {H264} -b:v 100k", 20)] * count
    serving = running(egret, sources, FROZEN, sections="[teacher]\nmodel = none")
    with serving as daemon, browser.start_chromium() as driver:
        while not all(camera["frames"] for camera in daemon.get("cameras")["cameras"]):
            time.sleep(0.2)
        tab = browser.ChromiumPage(driver)
        tab.devtools("Page.addScriptToEvaluateOnNewDocument", source=WATCH % count)
        rows = [measure_page(tab, daemon, zoom) for zoom in ZOOMS]
    columns = ["Zoom", f"In view, of {count}", "Median ms to show them", "Slowest"]
    print_table([*columns, "Pictures fetched a second", "Other requests a second"], rows)
