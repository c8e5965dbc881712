"""Disks that hang, fill and corrupt, and a clock that steps."""

import os
import resource
import shutil
import signal
from pathlib import Path

import pytest
from history import ask_file, ids, listed, pictured, settle, told

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1/events.db"


@pytest.fixture
def database(tmp_path):
    folder = tmp_path / "state/egret"
    folder.mkdir(parents=True)
    return folder / "events.db"


@pytest.fixture
def settings(visitors, receiver):
    return f"[camera porch]\n{visitors}[webhook all]\nurl = {receiver.url}/\n"


def wait_for_storage(daemon, state):
    daemon.wait_for(lambda: daemon.request("GET", "/healthz")[1]["storage"] == state)


def raise_alerts(daemon, receiver):
    """Ends the open events, and waits for the next to begin."""
    before = told(receiver, "new")
    for detect in False, True:
        daemon.api("cameras/porch", "PATCH", body={"detect": detect})
    daemon.wait_for(lambda: told(receiver, "new") - before)


def test_alerts_go_on_while_the_disk_hangs(serve, receiver, settings, database):
    """SQLite looks into any journal that it finds, and opening a pipe waits for its other end."""
    shutil.copy(FIXTURE, database)
    journal = database.with_name("events.db-journal")
    os.mkfifo(journal)
    daemon = serve(settings)
    wait_for_storage(daemon, "failing")
    assert f"the disk that holds {database.parent} has not answered" in daemon.log
    assert b"\negret_storage_healthy 0\n" in daemon.raw("GET", "/metrics").body
    raise_alerts(daemon, receiver)

    assert all(body["stored"] is False for body in receiver.bodies("/"))

    announced = told(receiver, "new")
    with journal.rename(journal.with_name("pipe")).open("wb"):
        wait_for_storage(daemon, "ok")
    daemon.wait_for(lambda: "events are being stored again" in daemon.log)
    daemon.wait_for(lambda: announced <= ids(listed(daemon)))


@pytest.mark.parametrize("file", ["token", "learned/shed/zones.json"])
def test_alerts_go_on_while_a_reload_waits_for_the_disk(serve, receiver, settings, database, file):
    """One file is read with the configuration, and the other as a camera starts."""
    (database.parent / "learned/shed").mkdir(parents=True)
    daemon = serve(settings)
    pipe = database.parent / file
    pipe.unlink(missing_ok=True)
    os.mkfifo(pipe)
    daemon.configure(settings + "[camera shed]\nsource = rtsp://127.0.0.1:1/\n")
    daemon.process.send_signal(signal.SIGHUP)
    with pipe.open("w") as contents:  # which returns once the daemon is reading it
        raise_alerts(daemon, receiver)
        assert daemon.request("GET", "/healthz")[0] == 200 and "reloaded" not in daemon.log
        text = daemon.token if file == "token" else '{"zones": []}'
        pipe.unlink()
        pipe.write_text(text)
        contents.write(text)
    daemon.wait_for(lambda: "reloaded: 1 cameras added" in daemon.log)


def test_a_corrupt_file_is_set_aside_and_a_full_disk_loses_nothing(
    serve, receiver, settings, database
):
    def limit_files(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    garbage = b"not a database" * 1000
    database.write_bytes(garbage)
    daemon = serve(settings)
    stored = ids(daemon.wait_for(lambda: listed(daemon)))
    (aside,) = database.parent.glob("corrupt-*")
    assert (aside / "events.db").read_bytes() == garbage
    assert f"the database of events is corrupt; it is now in {aside}" in daemon.log

    limit_files(4000)  # room for the daemon's log, and not for a page
    raise_alerts(daemon, receiver)
    wait_for_storage(daemon, "failing")
    assert f"cannot write {database}" in daemon.log and "File too large" in daemon.log
    raise_alerts(daemon, receiver)
    announced = [body["event"] for body in receiver.bodies("/")]
    assert stored <= ids(listed(daemon))

    limit_files(resource.RLIM_INFINITY)
    wait_for_storage(daemon, "ok")
    settle(daemon)
    events = listed(daemon)
    assert stored | ids(announced) <= ids(events)
    assert ids(pictured(announced)) <= ids(pictured(events))
    daemon.stop()
    assert ask_file(daemon, "PRAGMA integrity_check") == {"ok"}


def test_a_clock_step_neither_overwrites_nor_wipes(serve, receiver, settings, tmp_path):
    def step(offset):
        (tmp_path / "next").write_text(offset)
        (tmp_path / "next").rename(tmp_path / "clock")

    step("+0")
    daemon = serve(
        settings,
        LD_PRELOAD=str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
        FAKETIME_TIMESTAMP_FILE=str(tmp_path / "clock"),
        FAKETIME_NO_CACHE="1",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
        ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    )
    for months, offset in enumerate(["+0", "+60d", "-60d"], start=1):
        step(offset)
        raise_alerts(daemon, receiver)
        daemon.wait_for(lambda: len({event["start"][:7] for event in listed(daemon)}) >= months)
        daemon.reload(settings)  # which looks for what is too old
        settle(daemon)
    ended = [event for event in listed(daemon) if event["end"]]

    for offset in "-45d", "+29d", "-30d", "+0", "+10y":
        daemon.stop()
        step(offset)
        daemon.restart()
        announced = told(receiver, "new")
        settle(daemon)
        events = listed(daemon)
        assert announced <= ids(events) and all(event in events for event in ended), offset
    assert ask_file(daemon, "SELECT seen - start BETWEEN 0 AND 3600e6 FROM events") == {True}
