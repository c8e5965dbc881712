"""Stored events and detections, from real footage."""

import csv
import io
import stat
from collections import Counter
from contextlib import suppress
from urllib.parse import quote, urlencode

from history import ask_file, ids, listed, pictured, settle, told

ODD = '=1+1, "Tür" o\'clock%'
ZONE = "@lawn"
LEFT_HALF = f"[zone {ZONE}]\ncamera = porch\npoints = 0,0 0.5,0 0.5,1 0,1\ndwell = 0\n"


def switch(daemon, camera, detect):
    daemon.api(f"cameras/{quote(camera)}", "PATCH", body={"detect": detect})


def picture(daemon, event, name="snapshot"):
    return daemon.raw("GET", f"/api/v1/events/{event['id']}/{name}.jpg")


def feedback(daemon, event, correct, status=200):
    return daemon.api(f"events/{event['id']}/feedback", "POST", status, {"correct": correct})


def corrections(daemon):
    return daemon.api("cameras/porch/corrections")["corrections"]


def check_tracks(daemon, events):
    detections = listed(daemon, "detections", limit=7)
    times = [each["time"] for each in detections]
    assert times == sorted(times, reverse=True)
    assert listed(daemon, "detections", camera=ODD, since=times[len(times) // 2]) == [
        each
        for each in detections
        if each["camera"] == ODD and each["time"] >= times[len(times) // 2]
    ]
    assert Counter((event["camera"], event["track"]) for event in events) == Counter(
        {(each["camera"], each["track"]) for each in detections if each["track"]}
    )
    for event in events:
        assert event["start"] <= event["time"] <= event["end"]
        path = [
            {key: each[key] for key in ("time", "confidence", "box")}
            for each in reversed(detections)
            if (each["camera"], each["track"]) == (event["camera"], event["track"])
        ]
        assert daemon.api(f"events/{event['id']}") == event | {"path": path}
        assert path[0]["time"] == event["start"]
        assert 0.5 <= event["confidence"] <= 1
        if event["camera"] == "porch" and path[0]["box"]["x"] + path[0]["box"]["w"] < 256:
            assert event["zones"] == [ZONE]


def check_filters(daemon, events):
    assert listed(daemon, limit=1) == events
    assert [event["start"] for event in events] == sorted(e["start"] for e in events)[::-1]
    middle = events[len(events) // 2]
    for query, wanted in [
        ({"camera": ODD}, lambda e: e["camera"] == ODD),
        ({"zone": ZONE, "label": "person"}, lambda e: e["zones"]),
        ({"label": "cat"}, lambda e: False),
        ({"since": middle["start"]}, lambda e: e["start"] >= middle["start"]),
        ({"until": middle["start"]}, lambda e: e["start"] < middle["start"]),
        (
            {"min_confidence": middle["confidence"]},
            lambda e: e["confidence"] >= middle["confidence"],
        ),
    ]:
        expected = list(filter(wanted, events))
        assert listed(daemon, limit=2, **query) == expected, query
        counts = daemon.api(f"events/counts?{urlencode(query, quote_via=quote)}")["counts"]
        assert {(each["hour"], each["camera"]): each["count"] for each in counts} == Counter(
            (event["start"][:13] + ":00:00.000Z", event["camera"]) for event in expected
        )
    for path in [
        *(f"events?{bad}" for bad in ["limit=1001", "since=noon", "cursor=1", "min_confidence=2"]),
        "detections?zone=lawn",
    ]:
        key = path.partition("?")[2].partition("=")[0]
        assert daemon.api(path, status=400)["error"]["message"].startswith(key)


def check_spreadsheet(daemon, events):
    answer = daemon.raw("GET", "/api/v1/events.csv")
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8"
    rows = csv.DictReader(io.StringIO(answer.body.decode(), newline=""))
    as_text = {"porch": "porch", ODD: f"'{ODD}"}
    assert [(row["id"], row["camera"], row["zones"], row["end"]) for row in rows] == [
        (each["id"], as_text[each["camera"]], f"'{ZONE}" if each["zones"] else "", each["end"])
        for each in events
    ]
    assert daemon.raw("GET", "/api/v1/events.csv?label=cat").body.count(b"\r\n") == 1


def check_privacy(folder):
    for path in folder, *folder.rglob("*"):
        with suppress(FileNotFoundError):  # a temporary one
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def check_deletion(daemon, events):
    def on_disk(jpeg):
        """The pieces are smaller than a page, and come after what all JPEGs share."""
        files = b"".join(path.read_bytes() for path in daemon.token_file.parent.glob("events.db*"))
        return any(jpeg[at : at + 64] in files for at in range(1000, len(jpeg) - 64, 2000))

    for query in "", "?cammera=porch", "?under_way=1", "?min_confidence=0", "?until=noon":
        daemon.api(f"events{query}", "DELETE", 400)
    assert listed(daemon) == events

    odd = [event for event in events if event["camera"] == ODD]
    last, *others = porch = [event for event in events if event not in odd]
    assert daemon.api(f"events?camera={quote(ODD)}", "DELETE") == {"deleted": len(odd)}
    assert listed(daemon) == porch and not listed(daemon, "detections", camera=ODD)
    assert daemon.api(f"events/{last['id']}", "DELETE") == {"deleted": 1}
    daemon.api(f"events/{last['id']}", "DELETE", 404)
    assert picture(daemon, last).status == 404

    jpegs = [picture(daemon, event).body for event in pictured(others)]
    assert daemon.api(f"events?until={others[-1]['start']}", "DELETE") == {"deleted": 0}
    assert all(map(on_disk, jpegs))
    assert daemon.api("events?since=2000-01-01T00:00:00Z", "DELETE") == {"deleted": len(others)}
    assert not listed(daemon) and not listed(daemon, "detections")
    assert not any(map(on_disk, jpegs))


def test_each_track_is_an_event_to_find_export_and_delete(serve, visitors):
    daemon = serve(f"[camera porch]\n{visitors}[camera {ODD}]\n{visitors}{LEFT_HALF}")
    event = daemon.wait_for(lambda: [e for e in pictured(listed(daemon)) if e["end"] is None])[0]
    assert (event["width"], event["height"]) == (512, 256)
    for name in "snapshot", "thumbnail":
        answer = picture(daemon, event, name)
        assert answer.headers["Content-Type"] == "image/jpeg" and answer.body[:2] == b"\xff\xd8"

    daemon.wait_for(lambda: listed(daemon, zone=ZONE) and listed(daemon, camera=ODD))
    daemon.wait_for(lambda: len(pictured(listed(daemon, camera="porch"))) > 1)
    daemon.wait_for_frames("porch", 3)
    for camera in "porch", ODD:
        switch(daemon, camera, False)
    settle(daemon)
    events = listed(daemon)
    check_tracks(daemon, events)
    check_filters(daemon, events)
    check_spreadsheet(daemon, events)
    check_privacy(daemon.token_file.parent)
    check_deletion(daemon, events)


def test_events_outlast_a_kill_and_their_snapshots_teach_afterwards(serve, receiver, visitors):
    hook = f"[webhook all]\nurl = {receiver.url}/\n"
    daemon = serve(f"[camera porch]\n{visitors}{hook}")
    while True:
        # An alert does not wait long for a slow disk, so only a listed event is sure to be stored.
        begun = daemon.wait_for(lambda: told(receiver, "new") & ids(pictured(listed(daemon))))
        daemon.kill()
        if left_open := ask_file(daemon, "SELECT id FROM events WHERE NOT ended"):
            break
        daemon.restart()

    daemon.configure(f"[camera porch]\n{visitors}{hook}[storage]\nsnapshots = false\n")
    daemon.restart()
    daemon.wait_for(lambda: left_open <= told(receiver, "end"))
    old = listed(daemon, until=f"{daemon.launched:%FT%T.%fZ}")
    assert begun <= ids(pictured(old)) and all(event["end"] for event in old)

    event = pictured(old)[0]
    daemon.api(f"events/{event['id']}/feedback", "POST", 400, {"correct": "no"})
    feedback(daemon, {"id": "none"}, False, 404)
    marked = feedback(daemon, event, False)
    correction = marked["correction"]
    assert marked["false_positive"] and marked["reason"] is None
    assert (correction["kind"], correction["time"]) == ("false", event["time"])
    assert correction["box"] == event["box"]
    daemon.wait_for_camera("porch", lambda camera: camera["model_version"] == 2)

    bare = daemon.wait_for(lambda: listed(daemon, since=f"{daemon.launched:%FT%T.%fZ}"))[0]
    assert not bare["snapshot"] and picture(daemon, bare).status == 404
    switch(daemon, "porch", False)
    none_open = b'egret_events_open{camera="porch"} 0\n'
    daemon.wait_for(lambda: none_open in daemon.raw("GET", "/metrics").body)
    switch(daemon, "porch", True)
    daemon.restart()
    assert feedback(daemon, event, False) == marked and corrections(daemon) == [correction]
    assert not feedback(daemon, event, True)["false_positive"] and not corrections(daemon)

    daemon.reload("")
    untaught = feedback(daemon, event, False)
    assert untaught["false_positive"] and untaught["correction"] is None
    assert untaught["reason"] == "no correction was made: there is no camera porch any more"
