"""Events and updates as the API, a webhook and the database's file have them."""

import sqlite3
from contextlib import closing
from urllib.parse import quote, urlencode


def listed(daemon, route="events", **query):
    """All of the pages."""
    page = daemon.api(f"{route}?{urlencode(query, quote_via=quote)}")
    rest = listed(daemon, route, **query | {"cursor": page["next"]}) if page["next"] else []
    return page[route] + rest


def pictured(events):
    """On a busy machine, an event may begin without a snapshot."""
    return [event for event in events if event["snapshot"]]


def settle(daemon):
    """A deletion waits for all that the writer has to do, however slow the disk."""
    assert daemon.api("events?camera=none", "DELETE") == {"deleted": 0}


def kept_updates(daemon, camera):
    """Newest first. One is listed a little after frames have begun to show its version."""
    return [each for each in daemon.api(f"cameras/{camera}/learner")["updates"] if each["kept"]]


def ids(events):
    return {event["id"] for event in events}


def told(receiver, change):
    """The ids that a webhook at the receiver's root has had."""
    return ids(body["event"] for body in receiver.bodies("/") if body["type"] == change)


def ask_file(daemon, sql):
    """The values of the first column. It leaves the write-ahead log as it is."""
    uri = (daemon.token_file.parent / "events.db").as_uri()
    with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as database:
        return {row[0] for row in database.execute(sql)}
