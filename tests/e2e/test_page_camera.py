"""The web page's tabs for one camera: corrections, zones and learning."""

import pytest
from browser import PHONE, camera
from selenium.webdriver.common.keys import Keys

pytestmark = pytest.mark.unsanitized

pytest_plugins = ["browser"]

# Whether the page asks the browser to warn before it is closed.
WARNS = "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def corrections(daemon):
    return daemon.api("cameras/porch/corrections")["corrections"]


def drawn(daemon):
    return [zone for zone in daemon.api("cameras/porch/zones")["zones"] if not zone["read_only"]]


def mark_missed(page, mark):
    """What `mark` gives. A stalled machine may have no picture of the frozen moment."""

    def attempt():
        count = len(page.all(".corrections li"))
        page.find("button", "Missed someone").send_keys(Keys.ENTER)
        result = mark()
        page.wait_for(lambda: page.all(".problem", "picture") or not page.all(".marquee"))
        if page.all(".marquee"):
            page.click("Cancel")
            return None
        page.wait_for(lambda: len(page.all(".corrections li")) == count + 1)
        return [result]

    return page.wait_for(attempt)[0]


def test_missed_someone_by_mouse_and_by_keyboard(serve, footage, page):
    def by_mouse():
        frozen = daemon.api("cameras/porch/detections")["time"]
        assert not page.find("button", "Mark as missed").is_enabled()
        daemon.wait_for_frames("porch", 3)
        page.drag((0.6, 0.5), (0.5, 0.25))
        page.click("Mark as missed")
        return frozen

    def by_keyboard():
        page.press(Keys.LEFT * 7, Keys.SHIFT, Keys.DOWN * 5, Keys.SHIFT, Keys.ENTER)

    daemon = serve(camera("porch", footage))
    page.log_in(daemon)
    page.go("cameras", "porch")
    page.find("h1", "porch")
    page.find(".boxes .box")

    frozen = mark_missed(page, by_mouse)
    (first,) = corrections(daemon)
    assert first["box"] == pytest.approx({"x": 384, "y": 144, "w": 76.8, "h": 144}, abs=2)
    assert first["kind"] == "missed" and first["time"] <= frozen

    assert page.focused.text == "Missed someone"
    page.press(Keys.ENTER)
    page.press(Keys.ESCAPE)
    page.wait_until_gone(".marquee")
    mark_missed(page, by_keyboard)
    box = corrections(daemon)[0]["box"]
    assert box == pytest.approx({"x": 307.2, "y": 230.4, "w": 46.08, "h": 144}, abs=0.1)

    page.click("Undo")
    page.wait_for(lambda: len(page.all(".corrections li")) == 1)
    assert corrections(daemon) == [first]
    page.dismiss("removed")

    def straight_down():
        page.drag((0.2, 0.5), (0.2, 0.75))
        page.click("Mark as missed")

    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    page.find(".hint", "Detection off")
    mark_missed(page, straight_down)
    page.find(".toast", "until detection is switched on")
    box = corrections(daemon)[0]["box"]
    assert box == pytest.approx({"x": 124.8, "y": 288, "w": 57.6, "h": 144}, abs=2)
    mask = {"name": "hedge", "kind": "mask", "points": [[0, 0.7], [0.4, 0.7], [0.2, 1]]}
    daemon.api("cameras/porch/zones", "PUT", body={"zones": [mask]})
    mark_missed(page, straight_down)
    page.find(".toast", "inside the mask “hedge”")

    page.double_click(page.find("button", "Remove"))
    page.dismiss("removed")
    assert len(corrections(daemon)) == 2


def test_zones_by_mouse_keyboard_and_touch(serve, footage, page):
    fixed = "[zone gate]\ncamera = porch\npoints = 0,0 0.2,0 0,0.2\n"
    daemon = serve(camera("porch", footage, fps=2) + fixed)
    page.log_in(daemon)
    page.go("cameras", "porch", "zones")
    page.find("div.summary", "Read-only")

    page.click("Add zone")
    page.press("gate")
    page.type("Dwell", "1.5")
    page.drag((0.35, 0.4), (0.1, 0.3))  # a corner
    page.drag((0.5, 0.7), (0.5, 0.9))  # a new one, out of the bottom side
    page.press(Keys.RIGHT * 2)
    page.find("[aria-label^='Add a point after point 1']").send_keys(Keys.ENTER)
    page.press(Keys.TAB, Keys.TAB)
    page.press(Keys.DELETE)

    # Neither a refusal nor another view loses the work.
    page.type("Name", "a/b")
    page.click("Save")
    assert page.find(".zones .problem", "no / and no").text.startswith("A zone's name")
    assert page.focused == page.field("Name")
    page.type("Name", "<b>lawn & 100%")
    assert not page.all(".problem", "no / and no")
    page.click("Events")
    page.find(".toast", "not saved yet")
    assert page.run(WARNS)
    page.click("Go back")
    page.click("Save")
    page.dismiss("saved.")
    assert not page.run(WARNS)
    (zone,) = drawn(daemon)
    assert (zone["name"], zone["kind"], zone["dwell"]) == ("<b>lawn & 100%", "zone", 1.5)
    expected = [0.1, 0.3, 0.375, 0.35, 0.65, 0.7, 0.52, 0.9, 0.35, 0.7]
    assert sum(zone["points"], []) == pytest.approx(expected, abs=0.005)

    page.click("lawn")
    page.click("Delete zone")
    page.click("Discard")
    page.find(".zone-name", "<b>lawn & 100%")

    page.emulate(PHONE)
    page.click("lawn")
    page.click("Delete zone")
    page.click("Add mask")
    assert all(0 < page.point(0.5, y)[1] < PHONE[1] for y in (0.4, 0.7))
    page.swipe((0.35, 0.7), (0.35, 0.71))
    page.click("Remove point")
    assert not page.find("button", "Remove point").is_enabled()
    page.swipe((0.65, 0.7), (0.9, 0.9))
    page.swipe((0.55, 0.52), (0.05, 0.42))  # all of it, as far as the edge
    page.click("Save")
    page.wait_for(lambda: drawn(daemon)[0]["kind"] == "mask")
    (mask,) = drawn(daemon)
    assert sum(mask["points"], []) == pytest.approx([0, 0.3, 0.3, 0.3, 0.55, 0.8], abs=0.01)
    page.wait_until_it_fits(PHONE)


def test_zones_that_somebody_else_has_saved_meanwhile_are_kept(serve, footage, page):
    def triangle(name, kind, size):
        return {"name": name, "kind": kind, "points": [[0, 0], [size, 0], [0, size]]}

    daemon = serve(camera("porch", footage, fps=2))
    daemon.api("cameras/porch/zones", "PUT", body={"zones": [triangle("lawn", "zone", 0.1)]})
    page.log_in(daemon)
    page.go("cameras", "porch", "zones")
    page.click("lawn")
    page.type("Dwell", "2")
    page.click("Add mask")
    theirs = [triangle("lawn", "zone", 0.2), triangle("mask 1", "mask", 0.3)]
    daemon.api("cameras/porch/zones", "PUT", body={"zones": theirs})
    page.click("Save")
    page.dismiss("saved.")
    kept = [(zone["name"], zone["points"][1][0], zone["dwell"]) for zone in drawn(daemon)]
    assert kept == [("lawn", 0.2, 0), ("mask 1", 0.3, 0), ("lawn 1", 0.1, 2), ("mask 2", 0.65, 0)]


@pytest.mark.parametrize("page", ["chromium"], indirect=True)  # it mostly waits for the learner
def test_steering_what_a_camera_learns(serve, footage, page, tmp_path):
    daemon = serve(camera("porch", footage, fps=10))
    page.download_to(tmp_path)
    page.log_in(daemon)
    page.go("cameras", "porch", "learning")
    page.find("h2", "Learning is off")
    page.click("Export model")
    refusal = daemon.api("cameras/porch/learner/export", status=409)["error"]["message"]
    page.dismiss(refusal[1:])

    page.type("Frames between updates", "40" + Keys.ENTER)
    page.dismiss("The interval holds")
    page.find("p", "every 40 frames")
    assert daemon.camera("porch")["update_interval"] == 40
    page.find("td", "Learned")
    page.find("h2", "Is it working?")
    page.find(".pole")

    page.click("Pause")
    page.find("h2", "Learning is paused")
    assert daemon.camera("porch")["paused"]
    daemon.wait_for(lambda: daemon.raw("GET", "/api/v1/cameras/porch/learner/export").status == 200)
    page.click("Export model")
    page.wait_for((tmp_path / "porch.model").exists)

    page.click("Roll back")
    page.click("Roll back", ".question button")
    page.find("td", "Rolled back")
    page.click("Reset")
    assert page.focused.text == "Cancel"
    page.press(Keys.ENTER)
    page.wait_until_gone(".question p")
    assert page.focused.text == "Reset"
    version = daemon.camera("porch")["model_version"]
    page.click("Resume")
    daemon.wait_for_camera("porch", lambda porch: porch["model_version"] > version)
    outcomes = [each["outcome"] for each in daemon.api("cameras/porch/learner")["updates"]]
    assert "reset" not in outcomes
    page.click("Reset")
    page.click("Reset", ".question button")
    page.find("td", "Forgot all")

    page.click("Detect")
    page.find("[role=switch][aria-checked=false]")
    page.find(".hint", "Detection off")
    assert not daemon.camera("porch")["detect"]
    page.find("p", "It goes on when detection is switched on")
