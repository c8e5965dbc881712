"""The web page's event browser."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browser import PHONE
from history import settle
from selenium.webdriver.common.keys import Keys

pytestmark = pytest.mark.unsanitized

pytest_plugins = ["browser"]

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1/events.db"
PAGE_SIZE = 24
ODD = "=b & c+d"


def events(daemon, query=""):
    return daemon.api(f"events?limit=1000&{query}")["events"]


def stop_detecting(daemon, *names):
    """Gives the events, which then stay as they are."""
    for name in names:
        daemon.api(f"cameras/{name}", "PATCH", body={"detect": False})
    settle(daemon)
    return events(daemon)


def wait_for_cards(page, expected):
    starts = [event["start"] for event in expected]
    look = "return [...document.querySelectorAll('.card time')].map((time) => time.dateTime)"
    page.wait_for(lambda: page.run(look) == starts)


def time_field(page, label):
    return page.find(f"[aria-label='{label}, time']")


def test_not_a_person_on_a_card_is_undone_in_the_event(serve, visitors, page):
    daemon = serve(f"[camera porch]\n{visitors}")
    page.log_in(daemon)
    page.find(".card")
    everything = stop_detecting(daemon, "porch")
    page.driver.refresh()
    wait_for_cards(page, everything[:5])
    page.click("Not a person")
    page.dismiss("porch will stop finding this")
    page.find(".card.dismissed", "Undo")
    (marked,) = [event for event in events(daemon) if event["false_positive"]]
    assert marked["id"] == everything[0]["id"]

    page.go("events", marked["id"])
    page.find("dialog h2", "Not a person")
    page.click("Undo")
    page.find("dialog h2", "Person")
    assert not daemon.api(f"events/{marked['id']}")["false_positive"]
    assert not daemon.api("cameras/porch/corrections")["corrections"]


def test_browsing_with_snapshots_off(serve, visitors, page):
    names = ["a", "b", "c", "d"]
    cameras = "".join(f"[camera {name}]\n{visitors}" for name in names)
    zone = f"[zone {ODD}]\ncamera = a\npoints = 0,0 1,0 1,1 0,1\n"
    daemon = serve(f"[storage]\nsnapshots = false\n{cameras}{zone}")
    page.log_in(daemon)
    page.click("Events")

    # New events wait while the keyboard is on a card.
    page.find(".card", "No picture")
    page.find(".card .cover").send_keys(Keys.TAB)
    held = page.focused
    page.find(".arrivals button", "new event")
    assert page.focused == held
    page.click("new event")
    page.wait_for(lambda: len(events(daemon)) > PAGE_SIZE and events(daemon, "camera=a"))
    everything = stop_detecting(daemon, *names)
    page.run("document.activeElement.blur()")
    page.driver.refresh()

    page.find("h2", f"{len(everything)} events in the last 24 hours")
    wait_for_cards(page, everything[:PAGE_SIZE])
    page.click("Older")
    wait_for_cards(page, everything[PAGE_SIZE : 2 * PAGE_SIZE])
    page.click("Newer")
    wait_for_cards(page, everything[:PAGE_SIZE])

    # Filters outlast a reload of the page, and the export follows them.
    in_zone = [event for event in everything if event["zones"] == [ODD]]
    assert in_zone
    page.choose("Zone", ODD)
    page.choose("Label", "person")
    page.driver.refresh()
    wait_for_cards(page, in_zone[:PAGE_SIZE])
    link = urlsplit(page.find("a", "Export CSV").get_property("href"))
    table = daemon.raw("GET", f"{link.path}?{link.query}").body.decode("utf-8-sig")
    assert [row["id"] for row in csv.DictReader(io.StringIO(table))] == [e["id"] for e in in_zone]
    page.choose("Confidence", "95% or more")
    wait_for_cards(page, [event for event in in_zone if event["confidence"] >= 0.95][:PAGE_SIZE])
    page.click("Delete…")
    page.dismiss("filter by camera or time")
    page.click("Clear filters")

    # An hour of the chart becomes the filter, in any time zone.
    page.devtools("Emulation.setTimezoneOverride", timezoneId="Asia/Kolkata")
    hour = everything[-1]["start"][:13]
    page.click("", "button.column")
    wait_for_cards(page, [e for e in everything if e["start"].startswith(hour)][:PAGE_SIZE])
    assert f"since={hour}%3A00%3A00.000Z" in page.driver.current_url
    assert time_field(page, "From").get_property("value").endswith(":30")
    page.devtools("Emulation.setTimezoneOverride", timezoneId="")
    page.click("Clear filters")
    page.click("", "[aria-label=Earlier]")
    page.find("h2", "0 events in the day to")

    # One event, by keyboard and on a phone.
    page.emulate(PHONE)
    wait_for_cards(page, everything[:PAGE_SIZE])
    assert page.run("return document.documentElement.scrollWidth") == PHONE[0]
    opener = page.find(".card .cover")
    opener.send_keys(Keys.ENTER)
    page.find("dialog .absent", "No picture was kept")
    page.find("dialog .box")
    page.press(Keys.ESCAPE)
    page.wait_for(lambda: page.focused == opener)
    page.press(Keys.ENTER)
    page.click("Delete", "dialog button")
    page.click("Delete", ".question button")
    wait_for_cards(page, everything[1 : PAGE_SIZE + 1])

    page.click("Filters")
    page.choose("Camera", "b")
    page.click("Delete…")
    page.find(".question p", "All events of b go")
    page.click("Delete", ".question button")
    page.find(".empty", "None matches these filters")
    assert events(daemon) == [event for event in everything[1:] if event["camera"] != "b"]


def store_events(path, starts):
    """Of the camera "porch", in place of the fixture's."""
    path.parent.mkdir(parents=True)
    shutil.copy(FIXTURE, path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM events")
        database.executemany(
            "INSERT INTO events (id, kept, source, track, start, seen, ended, confidence, grade,"
            " zones, width, height, taken, x, y, w, h) SELECT :id, seconds, 1, 1, :start, :start,"
            " true, 0.75, 6, '[]', 640, 480, :start, 0, 0, 3000, 8000 FROM tenure",
            [{"id": f"{s:.6f}-abcdef", "start": int(s * 1e6)} for s in starts],
        )


def test_a_date_without_a_time_is_that_whole_day(serve, visitors, page, tmp_path):
    """The day is 25 hours long, since the clocks go back in it."""
    starts = [
        "2020-10-09T23:59:59+02:00",
        "2020-10-25T00:00:00+02:00",
        "2020-10-25T12:00:00+01:00",
        "2020-10-25T23:59:59+01:00",
        "2020-10-26T00:00:00+01:00",
    ]
    store_events(
        tmp_path / "state/egret/events.db", [datetime.fromisoformat(s).timestamp() for s in starts]
    )
    daemon = serve(f"[camera porch]\n{visitors}")
    everything = stop_detecting(daemon, "porch")
    that_day = everything[-4:-1]
    page.devtools("Emulation.setTimezoneOverride", timezoneId="Europe/Berlin")
    page.log_in(daemon)
    page.click("Events")
    page.choose("Camera", "porch")

    # What is half typed must not pass for no limit.
    page.field("Until").send_keys("10")
    page.click("Delete…")
    page.dismiss("Finish or clear the date and time in Until")
    page.driver.refresh()
    time_field(page, "From").send_keys("1000A")
    page.click("Delete…")
    page.dismiss("Finish or clear the date and time in From")
    page.driver.refresh()

    page.field("Until").send_keys("10252020")
    wait_for_cards(page, everything[-4:])
    page.field("From").send_keys("10252020")
    wait_for_cards(page, that_day)
    time_field(page, "Until").send_keys("0100P")
    wait_for_cards(page, that_day[1:])
    time_field(page, "Until").clear()
    wait_for_cards(page, that_day)

    page.driver.refresh()
    wait_for_cards(page, that_day)
    assert page.field("Until").get_property("value") == "2020-10-25"
    page.click("Delete…")
    page.find(".question h2", "Delete 3 events?")
    page.click("Delete", ".question button")
    page.dismiss("Deleted 3 events")
    page.devtools("Emulation.setTimezoneOverride", timezoneId="")
    assert events(daemon) == [event for event in everything if event not in that_day]
