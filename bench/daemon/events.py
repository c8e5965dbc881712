"""Searches among a million events, through HTTP on a new connection each, with the file in cache.

The events are made up and have no pictures. Sixteen cameras share them over two weeks. A rare
camera, label and zone each hold one in 20,000, and another zone only the oldest thousand.
Confidence crowds towards a ceiling, as the detector's does. Every combination of the filters below
is asked for. The hardest is a confidence just under the ceiling, which many nearly reach.
"""

import itertools
import json
import math
import random
import sqlite3
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

from daemon.running import Daemon, running
from learning.bench import print_table

EVENTS = 1_000_000
CAMERAS = 16
RARITY = 20_000
FIRST, SPAN = 1_800_000_000, 14 * 86400  # seconds
MOST_HALVINGS = 14.333  # of doubt, for a confidence of 0.9999515
ROUNDS = 3
ZONES = ["drive", "door", "lawn"]
SOURCES = [(f"old{n}", "person") for n in range(CAMERAS)] + [("rare", "person"), ("old0", "rare")]
FIRST_SOURCE = 1000  # clear of those of running cameras


def moment(share: float) -> str:
    return f"{datetime.fromtimestamp(FIRST + share * SPAN, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


TIMES = [
    f"since={moment(0.4)}&until={moment(0.5)}",
    f"until={moment(0.001)}",
    f"since={moment(2)}",
    f"cursor={(FIRST + SPAN // 50) * 10**6}-1",
]
FILTERS = [
    ["", "camera=old3", "camera=rare", "camera=none"],
    ["", "label=person", "label=rare", "label=none"],
    ["", "zone=door", "zone=rare", "zone=early", "zone=none"],
    ["", *(f"min_confidence={least}" for least in (0.6, 0.99, 0.9999515, 1))],
    ["", *TIMES],
]


def made_up_events(count: int) -> Iterator[tuple[object, ...]]:
    chance = random.Random(1)
    for index in range(count):
        start = FIRST * 10**6 + index * SPAN * 10**6 // count
        rare = chance.randrange(RARITY)
        source = FIRST_SOURCE + (CAMERAS + rare if rare < 2 else chance.randrange(CAMERAS))
        zones = ["rare"] if rare == 2 else chance.sample(ZONES, chance.randrange(3))
        zones += ["early"] if index < 1000 else []
        halvings = max(1, MOST_HALVINGS - chance.expovariate(0.4))
        confidence, grade = round(1 - 2**-halvings, 7), math.floor(3 * halvings)
        yield f"{start / 1e6:.6f}-abcdef", source, start, confidence, grade, json.dumps(zones)


def fill(daemon: Daemon, count: int) -> None:
    daemon.get("events")  # answered once the tables are there
    with closing(sqlite3.connect(daemon.storage / "events.db")) as database:
        database.execute("PRAGMA cache_size = -400000")
        with database:
            database.executemany(
                "INSERT INTO sources VALUES (?, ?, ?)",
                ((number, *source) for number, source in enumerate(SOURCES, FIRST_SOURCE)),
            )
            database.executemany(
                "INSERT INTO events VALUES (NULL, ?1, 0, ?2, 1, ?3, ?3 + 9000000, true, ?4, ?5, ?6,"
                " 1280, 720, ?3, 41025, 20050, 4075, 11025, false)",
                made_up_events(count),
            )
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def cpu_seconds(daemon: Daemon) -> float:
    threads = Path(f"/proc/{daemon.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cost(daemon: Daemon, path: str, method: str = "GET", rounds: int = ROUNDS) -> list[float]:
    """Milliseconds: the median on the clock, and the mean of the daemon's CPU time."""
    cpu, times = cpu_seconds(daemon), []
    for _ in range(rounds):
        start = time.perf_counter()
        daemon.ask(method, f"/api/v1/{path}")
        times.append(time.perf_counter() - start)
    return [1000 * statistics.median(times), 1000 * (cpu_seconds(daemon) - cpu) / rounds]


def report_events(egret: Path) -> None:
    with running(egret, []) as daemon:
        fill(daemon, EVENTS)
        megabytes = (daemon.storage / "events.db").stat().st_size / 1e6

        queries = ["&".join(filter(None, parts)) for parts in itertools.product(*FILTERS)]
        pages = {query: cost(daemon, f"events?{query}") for query in queries}
        typical = [statistics.median(costs) for costs in zip(*pages.values())]
        rows: list[list[str | float]] = [
            [f"A page of 100, median of {len(pages)} filters", *typical]
        ]
        for column, kind in enumerate(["slowest", "costliest"]):
            worst = max(pages, key=lambda query: pages[query][column])
            rows.append([f"The {kind} of them, `events?{worst}`", *pages[worst]])
        for path in [
            "events?limit=1000",
            f"events/counts?since={moment(13 / 14)}",
            "events/counts",
        ]:
            rows.append([f"`{path}`", *cost(daemon, path)])
        for method, path in [("GET", "events.csv"), ("DELETE", "events?camera=old3")]:
            rows.append([f"`{method} {path}`", *cost(daemon, path, method, rounds=1)])
        peak = daemon.usage().peak_megabytes
    print(
        f"{EVENTS:,} events in {megabytes:.0f} MB; the daemon's memory peaked at {peak:.0f} MB:\n"
    )
    print_table(["Request", "ms", "CPU ms"], rows)
