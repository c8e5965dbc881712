"""The web page's event browser."""

import csv
import io
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browser import PHONE, camera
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
    page.click("Clear filters")

    # An hour of the chart becomes the filter, in any time zone.
    page.set_time_zone("Asia/Kolkata")
    hour = everything[-1]["start"][:13]
    page.click("", "button.column")
    wait_for_cards(page, [e for e in everything if e["start"].startswith(hour)][:PAGE_SIZE])
    assert f"since={hour}%3A00%3A00.000Z" in page.driver.current_url
    assert time_field(page, "From").get_property("value").endswith(":30")
    page.set_time_zone("")
    page.click("Clear filters")
    page.click("", "[aria-label=Earlier]")
    page.find("h2", "0 events in the day to")

    # One event, by keyboard and on a phone.
    page.emulate(PHONE)
    wait_for_cards(page, everything[:PAGE_SIZE])
    page.wait_until_it_fits(PHONE)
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


def store_events(path, starts, seconds=0, zones="[]"):
    """Of the camera "porch", in place of the fixture's. Each lasts that many seconds."""
    path.parent.mkdir(parents=True)
    shutil.copy(FIXTURE, path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM events")
        database.executemany(
            "INSERT INTO events (id, kept, source, track, start, seen, ended, confidence, grade,"
            " zones, width, height, taken, x, y, w, h) SELECT :id, seconds, 1, 1, :start, :end,"
            " true, 0.75, 6, :zones, 640, 480, :start, 0, 0, 3000, 8000 FROM tenure",
            [
                {
                    "id": f"{s:.6f}-abcdef",
                    "start": int(s * 1e6),
                    "end": int((s + seconds) * 1e6),
                    "zones": zones,
                }
                for s in starts
            ],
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
    page.set_time_zone("Europe/Berlin")
    page.log_in(daemon)
    page.click("Events")
    page.choose("Camera", "porch")

    # What is half typed must not pass for no limit.
    page.key_in(page.field("Until"), "10")
    page.click("Delete…")
    page.find(".filters .problem", "Finish or clear the date and time in Until")
    page.driver.refresh()
    page.key_in(time_field(page, "From"), "1000A")
    page.click("Delete…")
    page.find(".filters .problem", "Finish or clear the date and time in From")
    page.driver.refresh()

    page.key_in(page.field("Until"), "10252020")
    wait_for_cards(page, everything[-4:])
    page.key_in(page.field("From"), "10252020")
    wait_for_cards(page, that_day)
    page.key_in(time_field(page, "Until"), "0100P")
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
    assert events(daemon) == [event for event in everything if event not in that_day]


@pytest.fixture
def stored(serve, tmp_path):
    """Starts a daemon that has these events, and a camera that adds none."""

    def start(*starts, **details):
        store_events(tmp_path / "state/egret/events.db", starts, **details)
        daemon = serve(camera("porch", f"v4l2://{tmp_path}/unplugged"))
        return daemon, events(daemon)

    return start


def test_the_last_minutes_are_counted_without_what_is_marked_false(stored, page):
    now = time.time()
    daemon, everything = stored(now - 900, now - 400, now - 250, seconds=200)
    page.log_in(daemon)
    page.click("Events")
    assert not page.find("button", "Delete…").is_enabled()
    page.choose("Period", "Last 5 minutes")
    wait_for_cards(page, everything[:2])
    page.find(".matches", "2 matching events")

    page.double_click(page.find("button", "Not a person"))
    page.find(".matches", "1 matching event · 1 marked false")
    page.find("h2", "2 events in the last 24 hours")
    page.choose("Marked false", "Hidden")
    page.driver.refresh()
    wait_for_cards(page, everything[1:2])

    # An event has an address, and Back returns to the list as it was.
    address, card = page.driver.current_url, page.find(".card")
    page.click("Person", ".cover")
    page.find("dialog .box")
    assert page.driver.current_url.endswith(f"#/events/{everything[1]['id']}")
    page.driver.back()
    page.wait_until_gone("dialog .box, .figures")
    page.click("Person", ".cover")
    page.click("Close")
    page.wait_for(lambda: page.driver.current_url == address)
    assert page.find(".card") == card


def test_a_renamed_zone_keeps_its_events_and_delete_takes_what_is_listed(stored, page):
    now = time.time()
    daemon, everything = stored(now - 20, now - 10, zones='["gate", "lawn"]')
    with closing(sqlite3.connect(daemon.token_file.parent / "events.db")) as database, database:
        database.execute(
            """UPDATE events SET zones = '["lawn"]' WHERE id = ?""", [everything[0]["id"]]
        )
    gate = {"name": "gate", "points": [[0, 0], [1, 0], [1, 1]]}
    daemon.api("cameras/porch/zones", "PUT", body={"zones": [gate]})
    page.log_in(daemon)
    page.go("cameras", "porch", "zones")
    page.click("gate")
    page.type("Name", "door")
    page.click("Save")
    page.dismiss("saved.")
    daemon.wait_for(lambda: [e["zones"] for e in events(daemon)] == [["lawn"], ["door", "lawn"]])

    page.go("events")
    page.choose("Zone", "door")
    wait_for_cards(page, everything[1:])
    page.click("Delete…")
    page.find(".question h2", "Delete 1 event?")
    page.click("Delete", ".question button")
    page.dismiss("Deleted 1 event")
    assert [event["id"] for event in events(daemon)] == [everything[0]["id"]]


def test_each_bar_of_the_hour_that_repeats_lists_its_own_events(stored, page):
    first = datetime.fromisoformat("2020-10-25T02:30:00+02:00").timestamp()
    daemon, everything = stored(first, first + 1, first + 3600)
    page.set_time_zone("Europe/Berlin")
    page.log_in(daemon)
    for title, expected in [("2 events", everything[1:]), ("1 event", everything[:1])]:
        page.run("location.hash = '#/events?until=2020-10-25'")
        wait_for_cards(page, everything)
        page.click("", f"button.column[title$='{title}']")
        wait_for_cards(page, expected)
        page.driver.refresh()
        wait_for_cards(page, expected)


def test_on_a_phone_the_list_holds_still_and_stays_current(serve, visitors, page):
    daemon = serve("".join(f"[camera {name}]\n{visitors}" for name in "abc"))
    page.emulate(PHONE)
    page.log_in(daemon)
    page.find(".card.open")
    held = page.all(".card")
    page.find(".arrivals button", "Show 5 new events")
    stop_detecting(daemon, *"abc")
    page.wait_until_gone(".card.open")
    assert page.all(".card") == held

    # Nor does the chart, drawn anew, scroll back to the bar that was chosen.
    page.click("Events")
    page.click("", "button.column")
    page.find(".matches", "matching")
    bar = page.wait_for(lambda: page.find("button.column:focus"))
    top = page.run("scrollTo(0, document.body.scrollHeight); return scrollY")
    daemon.api("cameras/a", "PATCH", body={"detect": True})
    page.wait_for(lambda: page.find("button.column:focus") != bar)
    assert page.run("return scrollY") >= top > 0
