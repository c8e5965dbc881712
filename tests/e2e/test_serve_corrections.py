"""An operator marks a detection false, or a person missed."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
from web import bearer

ROUTE = "cameras/porch/corrections"

# In a corner of the footage a man walks left, over the place where a picture is pasted.
POSTER = {"x": 122, "y": 108, "w": 30, "h": 89}
WALKER_AT_START = {"x": 201, "y": 109, "w": 30, "h": 89}
WALKER_BY_POSTER = {"x": 112, "y": 109, "w": 30, "h": 89}


def held(frame):
    """For 16 frames. FFmpeg 7 may never finish with an endless loop."""
    return f"trim=start_frame={frame}:end_frame={frame + 1},setpts=PTS-STARTPTS,loop=15:1"


@pytest.fixture(scope="module")
def clips(footage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")

    def make(name, motion, poster):
        """The dark parts of the footage are laid over the poster, so the man is in front of it."""
        graph = (
            f"trim=end_frame=16,split[a][b];[a]crop=320:224:448:128,{motion},split[scene][c];"
            f"[b]crop=44:96:492:146,scale=52:112,{held(0)},{poster}[poster];"
            "[c]lumakey=threshold=1:tolerance=0.65[dark];"
            "[scene][poster]overlay=110:96[pasted];[pasted][dark]overlay,noise=alls=6:allf=t"
        )
        path = folder / f"{name}.avi"
        subprocess.run(
            ["ffmpeg", "-nostdin", "-v", "error", "-t", "2", "-i", footage, "-filter_complex"]
            + [graph, "-frames:v", "16", "-r", "10", "-c:v", "mpeg4", "-q:v", "4", path],
            check=True,
        )
        return path

    return {
        "poster": make("poster", held(0), "null"),
        "passing": make("passing", "null", "null"),
        "covered": make("covered", held(9), "null"),
        "hidden": make("hidden", held(0), "drawbox=0:52:52:60:gray:fill,vflip"),
        "empty": make("empty", held(0), "format=yuva420p,lut=a=0"),
    }


def camera(clip):
    return f"[camera porch]\nsource = {clip}\nloop = true\nupdate_interval = 0\n"


def iou(a, b):
    across = min(a["x"] + a["w"], b["x"] + b["w"]) - max(a["x"], b["x"])
    down = min(a["y"] + a["h"], b["y"] + b["h"]) - max(a["y"], b["y"])
    shared = max(across, 0) * max(down, 0)
    return shared / (a["w"] * a["h"] + b["w"] * b["h"] - shared)


def found(frame, box):
    return next((each for each in frame["detections"] if iou(each["box"], box) > 0.5), None)


def wait_for_frame(daemon, condition):
    return daemon.wait_for(
        lambda: (frame := daemon.api("cameras/porch/detections"))["frame"]
        and condition(frame)
        and frame
    )


def assert_never_found(daemon, box):
    """From the daemon's start to a few frames from now."""
    daemon.wait_for_frames("porch", 4)
    query = f"detections?since={daemon.launched:%FT%T.%fZ}&limit=1000"
    past = daemon.wait_for(lambda: daemon.api(query)["detections"])
    assert not [each for each in past if iou(each["box"], box) > 0.3]


def post(daemon, body):
    return daemon.request("POST", f"/api/v1/{ROUTE}", body=body)


def post_when_pictured(daemon, make_body):
    """A stalled machine may have no picture of that moment."""
    return daemon.wait_for(lambda: (answer := post(daemon, make_body()))[0] != 409 and answer)


def correct(daemon, kind, box):
    status, made = post_when_pictured(daemon, lambda: {"kind": kind, "box": box})
    assert status == 201, made
    return made


def test_a_pasted_picture_stops_alerting_for_good(serve, clips):
    def copy_of_detection():
        frame = wait_for_frame(daemon, lambda frame: found(frame, POSTER))
        return found(frame, POSTER) | {"kind": "false", "time": frame["time"]}

    daemon = serve(camera(clips["poster"]))
    status, made = post_when_pictured(daemon, copy_of_detection)
    assert status == 201, made
    wait_for_frame(daemon, lambda f: f["model_version"] == 2 and not found(f, POSTER))
    daemon.wait_for_camera("porch", lambda camera: camera["updates"])
    assert daemon.api("cameras/porch/learner")["updates"][0]["outcome"] == "corrected"

    daemon.kill()
    daemon.restart()
    assert daemon.api(ROUTE)["corrections"] == [made]
    daemon.api("cameras/porch/learner/reset", "POST", 202)
    daemon.api("cameras/porch/learner/pause", "POST")
    daemon.wait_for_camera("porch", lambda camera: camera["updates"])
    wait_for_frame(daemon, lambda frame: found(frame, WALKER_AT_START))
    assert_never_found(daemon, POSTER)

    for clip in "passing", "covered":
        daemon.reload(camera(clips[clip]))
        wait_for_frame(daemon, lambda frame: found(frame, WALKER_BY_POSTER))

    daemon.reload(camera(clips["poster"]))
    assert daemon.api(f"{ROUTE}/{made['id']}", "DELETE") == made
    assert daemon.api(ROUTE)["corrections"] == []
    wait_for_frame(daemon, lambda frame: found(frame, POSTER))


def test_a_missed_person_is_found_and_the_empty_place_is_not(serve, clips):
    daemon = serve(camera(clips["hidden"]))
    wait_for_frame(daemon, lambda frame: found(frame, WALKER_AT_START))
    assert_never_found(daemon, POSTER)
    correct(daemon, "missed", POSTER)
    wait_for_frame(daemon, lambda frame: found(frame, POSTER))

    daemon.stop()
    daemon = serve(camera(clips["empty"]))
    wait_for_frame(daemon, lambda frame: found(frame, WALKER_AT_START))
    assert len(daemon.api(ROUTE)["corrections"]) == 1
    assert_never_found(daemon, POSTER)


def test_bad_input_is_named(serve, clips):
    daemon = serve(camera(clips["poster"]))
    daemon.wait_for_frames("porch", 1)
    good = {"kind": "false", "box": POSTER}
    for field, body in [
        ("body", ""),
        ("body", "[]"),
        ("kind", good | {"kind": False}),
        ("time", good | {"time": "yesterday"}),
        ("time", good | {"time": "2999-01-01T00:00:00Z"}),
        ("box", {"kind": "false"}),
        ("box", good | {"box": POSTER | {"x": 900}}),
        ("box.y", good | {"box": POSTER | {"y": "1"}}),
        ("box.w", good | {"box": POSTER | {"w": 0}}),
        ("box.h", good | {"box": POSTER | {"h": 9}}),
        ("box.h", good | {"box": POSTER | {"h": 1e30}}),
    ]:
        status, answer = post(daemon, body)
        assert status == 400 and answer["error"]["message"].startswith(f"{field}: "), answer

    status, answer = post(daemon, good | {"time": "2001-01-01T00:00:00Z"})
    assert status == 409 and "reach back only to 20" in answer["error"]["message"]
    assert daemon.api(f"{ROUTE}/one", "DELETE", 400)["error"]["message"].startswith("id: ")
    daemon.api(f"{ROUTE}/1", "DELETE", 404)
    daemon.api("cameras/yard/corrections", "POST", 404)

    daemon.reload(camera(clips["poster"]) + "min_height = 400\n")
    status, answer = post_when_pictured(daemon, lambda: good | {"box": POSTER | {"h": 300}})
    assert status == 400 and "min_height 400 fits" in answer["error"]["message"]
    assert "min_height 400 fits" in daemon.wait_for_frames("porch", 1)["error"]
    assert daemon.api(ROUTE)["corrections"] == []


def test_one_that_cannot_be_stored_is_refused(serve, clips, tmp_path):
    (tmp_path / "state/egret").mkdir(parents=True)
    (tmp_path / "state/egret/learned").write_text("not a folder")
    daemon = serve(camera(clips["poster"]))
    status, answer = post_when_pictured(daemon, lambda: {"kind": "false", "box": POSTER})
    assert (status, answer["error"]["code"]) == (500, "not_stored")
    assert daemon.api(ROUTE)["corrections"] == []


def test_none_is_lost_among_others_or_to_a_reload(serve, clips):
    daemon = serve(camera(clips["poster"]))
    with ThreadPoolExecutor(8) as pool:
        posts = [pool.submit(correct, daemon, "false", POSTER) for _ in range(16)]
        posts[0].result()
        daemon.reload(camera(clips["passing"]))
    assert sorted(each.result()["id"] for each in posts) == list(range(1, 17))
    assert len(daemon.api(ROUTE)["corrections"]) == 16


def test_each_one_under_way_at_a_stop_is_told_whether_it_was_kept(serve, clips):
    daemon = serve(camera(clips["poster"]))
    correct(daemon, "false", POSTER)
    body = json.dumps({"kind": "false", "box": POSTER})
    with ExitStack() as stack:
        clients = [HTTPConnection("127.0.0.1", daemon.port) for _ in range(16)]
        for client in clients:
            stack.callback(client.close)
            client.request("POST", f"/api/v1/{ROUTE}", body, bearer(daemon.token))
        daemon.api("session")  # so theirs have been accepted
        daemon.restart()
        statuses = [client.getresponse().status for client in clients]
    assert set(statuses) <= {201, 409, 503}
    assert len(daemon.api(ROUTE)["corrections"]) == 1 + statuses.count(201)
