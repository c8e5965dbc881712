"""The whole product at once: a person on a camera, every alert, and a correction in the page."""

from browser import camera
from cameras import RtspCamera, ffmpeg

pytest_plugins = ["browser"]


def test_an_rtsp_camera_raises_one_event_everywhere_and_a_click_corrects_it(
    serve, footage, broker, receiver, page, tmp_path
):
    def on_mqtt(change):
        told = [each for each in heard.events("egret") if each["type"] == change]
        return {each["after"]["id"]: each["after"] for each in told}

    def at_webhook(change):
        told = [each for each in receiver.bodies("/") if each["type"] == change]
        return {each["event"]["id"]: each["event"] for each in told}

    def newest_version():
        return daemon.api("cameras/porch/detections")["model_version"]

    clip = tmp_path / "clip.mp4"
    ffmpeg("-t", 10, "-i", footage, "-preset", "ultrafast", "-g", 5, clip)
    heard = broker.subscribe()
    with RtspCamera(clip) as rtsp:
        alerts = (
            f"[mqtt]\nhost = 127.0.0.1:{broker.port}\nprefix = egret\n"
            f"[webhook hook]\nurl = {receiver.url}/\n"
        )
        daemon = serve(alerts)
        daemon.wait_for(lambda: heard.state().get("egret/available") == b"online")
        page.log_in(daemon)
        daemon.reload(alerts + camera("porch", rtsp.url))
        page.find(".tile .box")
        id = next(iter(daemon.wait_for(lambda: at_webhook("new"))))
        daemon.wait_for(lambda: id in on_mqtt("new"))

        # The switch ends the event, and keeps later ones from pushing it off the page.
        page.click("porch", ".tile a")
        page.click("Detect")
        daemon.wait_for(lambda: id in at_webhook("end") and id in on_mqtt("end"))
        event, frigate = at_webhook("end")[id], on_mqtt("end")[id]
        daemon.wait_for(lambda: event in daemon.api("events?limit=1000")["events"])
        assert (event["camera"], event["label"]) == ("porch", "person")
        assert (frigate["camera"], frigate["label"]) == ("porch", "person")
        assert frigate["top_score"] >= event["confidence"]

        page.go("events")
        card = f".card:has(img[src*='{id}'])"
        assert page.find(f"{card} time").get_attribute("datetime") == event["start"]
        page.click("Person", f"{card} .cover")
        page.wait_for(lambda: page.find("dialog img").get_property("naturalWidth") == 768)
        page.find("dialog .trail")
        assert newest_version() == 1
        page.click("Not a person")
        page.dismiss("porch will stop finding this")

        assert daemon.api(f"events/{id}")["false_positive"]
        (correction,) = daemon.api("cameras/porch/corrections")["corrections"]
        assert (correction["kind"], correction["box"]) == ("false", event["box"])
        page.go("cameras", "porch", "learning")
        page.click("Detect")
        daemon.wait_for_frames("porch", 1)
        daemon.wait_for(lambda: newest_version() == 2)
        page.find(".title", "Model 2")
        page.find("td", "Took in a change to its corrections")
