"""Zones and masks, from the configuration and drawn."""

LEFT = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]
EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def section(kind, name, corners, more=""):
    points = " ".join(f"{x},{y}" for x, y in corners)
    return f"[{kind} {name}]\ncamera = porch\npoints = {points}\n{more}"


def draw(daemon, *zones, status=200):
    return daemon.api("cameras/porch/zones", "PUT", status, {"zones": list(zones)})


def test_an_event_lists_the_zones_where_its_person_stayed(serve, visitors):
    daemon = serve(
        f"[camera porch]\n{visitors}"
        + section("zone", "yard", EVERYWHERE)
        + section("zone", "sky", [[0, 0], [1, 0], [1, 0.05]])
        + section("zone", "loitering", EVERYWHERE, "dwell = 3600\n")
    )
    draw(daemon, {"name": "<drawn>", "points": EVERYWHERE})
    events = daemon.wait_for(lambda: daemon.api("events?zone=%3Cdrawn%3E")["events"])
    assert sorted(events[0]["zones"]) == ["<drawn>", "yard"]


def test_nobody_in_a_mask_is_reported(serve, visitors):
    daemon = serve(f"[camera porch]\n{visitors}" + section("mask", "street", LEFT))
    daemon.wait_for_frames("porch", 15)
    found = daemon.wait_for(lambda: daemon.api("detections?limit=1000")["detections"])
    assert min(each["box"]["x"] + each["box"]["w"] / 2 for each in found) > 255


def test_drawn_zones_outlast_a_restart_and_configured_ones_are_read_only(serve, visitors):
    daemon = serve(f"[camera porch]\n{visitors}" + section("zone", "yard", LEFT))
    (configured,) = daemon.api("cameras/porch/zones")["zones"]
    assert configured["read_only"] and configured["points"] == LEFT
    steps = {"name": "steps", "kind": "zone", "points": LEFT, "dwell": 2, "read_only": False}
    assert draw(daemon, configured | {"dwell": 9}, steps)["zones"] == [configured, steps]

    refusal = draw(daemon, steps | {"points": LEFT[:2]}, status=400)
    assert "three points" in refusal["error"]["message"]
    daemon.restart()
    assert daemon.api("cameras/porch/zones")["zones"] == [configured, steps]
