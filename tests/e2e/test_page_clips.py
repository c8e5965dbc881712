"""An event's clip on the web page."""

import pytest
from videos import CHEAP, H264, H265, describe, first_event, pictures, scene, seconds_of

pytest_plugins = ["browser"]

VIDEO = "const video = document.querySelector('video');"


@pytest.fixture
def watch(serve, page, footage, tmp_path_factory):
    """Opens the first event of a camera with this video, and presses Play."""

    def start(name, encoder):
        source = scene(footage, tmp_path_factory.getbasetemp(), name, encoder)
        daemon = serve(f"[camera cam]\nsource = {source}\nloop = true\n{CHEAP}")
        event = first_event(daemon, 2)
        page.log_in(daemon)
        page.go("events", event["id"])
        page.click("Play the clip")
        return daemon, event

    return start


def test_a_clip_plays_on_as_it_grows_seeks_and_downloads(watch, page, tmp_path):
    daemon, event = watch("crowd.mp4", H264)
    length = page.wait_for(lambda: page.run(f"{VIDEO} return video.duration || 0"))
    assert page.wait_for(lambda: page.run(f"{VIDEO} return video.videoWidth")) == 512
    page.wait_for(lambda: page.run(f"{VIDEO} return video.currentTime") >= length - 0.3)
    facts = describe(daemon, event)
    page.wait_for(lambda: page.run(f"{VIDEO} return video.duration || 0") > facts["seconds"] - 0.3)

    point = daemon.api(f"events/{event['id']}")["path"][1]
    moment = seconds_of(point["time"]) - seconds_of(facts["start"])

    def box_at_the_moment():
        script = f"""{VIDEO}
            video.pause();
            if (Math.abs(video.currentTime - arguments[0]) > 0.01)
                video.currentTime = arguments[0];
            const box = document.querySelector(".clip .box");
            return !video.seeking && video.readyState >= 2 && !box.hidden && box.style.left;
        """
        return page.run(script, moment - 0.002)

    left = pytest.approx(100 * point["box"]["x"] / 512, abs=0.5)
    page.wait_for(lambda: float((box_at_the_moment() or "nan").rstrip("%")) == left)

    page.download_to(tmp_path)
    page.click("Download")
    saved = page.wait_for(lambda: [p for p in tmp_path.glob("cam *.mp4") if p.stat().st_size])
    assert pictures(saved[0])
    page.click("Show the snapshot")
    page.wait_until_gone("video")


def test_h265_plays_or_the_page_says_that_it_cannot(watch, page):
    watch("crowd-h265.mp4", f"{H265} -t 10")
    plays = f"{VIDEO} return video.getVideoPlaybackQuality().totalVideoFrames > 3"
    page.wait_for(lambda: page.all("p", "cannot play H.265") or page.run(plays))
    assert page.all("a", "Download")
