"""What other people's programs ask of the API."""

import base64

from cameras import ffmpeg
from history import ids, listed, pictured, settle
from web import opened, parts


def basic(password):
    return {"Authorization": f"Basic {base64.b64encode(f'ha:{password}'.encode()).decode()}"}


def test_a_basic_login_can_watch_and_change_nothing(serve, visitors, tmp_path):
    daemon = serve(f"read_token = looker\n[camera porch]\n{visitors}")
    daemon.wait_for_frames("porch", 1)
    route = "/api/v1/cameras/porch/stream.mjpeg"
    with opened(daemon, route, basic("looker")) as response:
        assert next(parts(response))[1].startswith(b"\xff\xd8")
    assert daemon.raw("GET", route, basic("wrong")).status == 401
    assert daemon.raw("POST", "/api/v1/reload", basic(daemon.token)).status == 403
    daemon.reload("nonsense", 400)
    assert (
        daemon.request("GET", "/api/v1/reload", basic("looker"))[1]["error"] == "the log says why"
    )
    assert daemon.raw("GET", "/api/v1/session", {}).headers["WWW-Authenticate"] == "Bearer"

    # ffmpeg sends its login only when it is asked for one.
    url = f"http://ha:looker@127.0.0.1:{daemon.port}{route}"
    ffmpeg("-f", "mpjpeg", "-probesize", 32, "-i", url, "-frames:v", 1, tmp_path / "seen.jpg")
    assert (tmp_path / "seen.jpg").stat().st_size


def test_a_list_of_cameras_and_a_snapshot_with_its_box(serve, visitors):
    names = ["a", "b", "a,c"]
    daemon = serve("".join(f"[camera {name}]\n{visitors}" for name in names))
    for name in names:
        daemon.wait_for(lambda: pictured(listed(daemon, camera=name)))
        daemon.api(f"cameras/{name}", "PATCH", body={"detect": False})
    settle(daemon)
    a, b, odd = (listed(daemon, camera=name) for name in names)
    assert {event["camera"] for event in odd} == {"a,c"}
    assert ids(listed(daemon, camera="b,a", label="car,person")) == ids(a + b)

    route = f"/api/v1/events/{pictured(a)[0]['id']}/snapshot.jpg"
    plain, drawn = (daemon.raw("GET", f"{route}?boxes={boxes}").body for boxes in (0, 1))
    assert plain == daemon.raw("GET", route).body != drawn and drawn.startswith(b"\xff\xd8")

    assert daemon.api("events?camera=a,b", "DELETE") == {"deleted": len(a + b)}
    assert listed(daemon) == odd
