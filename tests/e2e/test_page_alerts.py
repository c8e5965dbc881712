"""The web page's alerts: arming, sending a test, and sharing an event."""

import pytest
from history import listed, pictured

pytest_plugins = ["browser"]


@pytest.mark.unsanitized
def test_arms_tests_and_shares(serve, services, visitors, page):
    cameras = f"[camera porch]\n{visitors}[camera shed]\nsource = rtsp://127.0.0.1:1/\n"
    daemon = serve(cameras)
    page.log_in(daemon)
    page.click("Alerts")
    page.find(".empty", "Alerts go nowhere yet")
    page.click("Disarm all")
    page.wait_for(lambda: len(page.all("[role=switch][aria-checked=false]")) == 2)
    page.click("shed")
    daemon.wait_for_camera("shed", lambda camera: camera["armed"])
    assert not daemon.camera("porch")["armed"]

    hook = services.hook("ntfy", "hours = 22-6")
    daemon.reload(f"public_url = http://127.0.0.1:{daemon.port}\n{cameras}{hook}")
    page.find(".panel", "Hours: 22-6")
    daemon.wait_for_state("porch", "online")
    page.click("Send a test")
    page.find(".answer", "Delivered. It answered 200")
    services.takes_pictures = False
    page.click("Send a test")
    page.find(".answer.problem", "attachments not allowed")

    page.click("Cameras")
    page.find(".tile", "Not armed")
    page.go("events", daemon.wait_for(lambda: pictured(listed(daemon)))[0]["id"])
    page.click("Share")
    link = page.field("Picture").get_attribute("value")
    assert daemon.raw("GET", link[link.index("/api/") :], headers={}).status == 200


@pytest.mark.unsanitized
def test_a_receiver_is_given_filters_and_is_not_silenced_unnoticed(serve, receiver, page):
    daemon = serve("[camera shed]\nsource = rtsp://127.0.0.1:1/\n")
    gate = {"name": "gate", "points": [[0, 0], [1, 0], [1, 1]]}
    daemon.api("cameras/shed/zones", "PUT", body={"zones": [gate]})
    page.log_in(daemon)
    page.click("Alerts")
    page.type("Address", receiver.url)
    page.click("More settings", "summary")
    filters = {"Cameras": "shed", "Zones": "gate", "Labels": "dog", "Hours": "late", "Days": "sat"}
    for label, text in (filters | {"Cooldown": "90"}).items():
        page.type(label, text)
    page.click("Add")
    page.wait_for(lambda: any(page.texts("form .problem")))
    assert page.focused == page.field("Hours")
    page.type("Hours", "22-6")
    page.click("Add")
    page.find(".panel", "shed · Zones: gate · Labels: dog · Hours: 22-6 · Days: sat · Cooldown: 90")

    page.go("cameras", "shed", "zones")
    page.click("gate")
    page.type("Name", "drive")
    page.click("Save")
    page.find(".toast", "phone alerts of gate, which this camera no longer has")
