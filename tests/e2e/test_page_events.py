"""The web page's event browser."""

import csv
import io
from urllib.parse import urlsplit

import pytest
from browser import PHONE
from history import settle
from selenium.webdriver.common.keys import Keys

pytestmark = pytest.mark.unsanitized

pytest_plugins = ["browser"]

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
    assert page.field("From").get_property("value").endswith(":30")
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
