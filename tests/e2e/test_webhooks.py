"""Webhooks, against a real HTTP server."""

import base64
import ssl
from itertools import repeat

from receivers import Receiver, make_certificates


def hook(receiver, name, lines=""):
    return f"[webhook {name}]\nurl = {receiver.url}/{name}\n{lines}\n"


def story(bodies):
    return [(body["type"], body["event"]["id"]) for body in bodies]


def test_posts_what_each_hook_asks_for(serve, receiver, visitors):
    with_login = receiver.url.replace("//", "//ann:p%40ss@")
    daemon = serve(
        f"[camera porch]\n{visitors}[camera shed]\nsource = rtsp://127.0.0.1:1/\n"
        "[zone yard]\ncamera = porch\npoints = 0,0 1,0 1,1 0,1\ndwell = 0.3\n"
        f"[webhook plain]\nurl = {with_login}/plain?key=1\n"
        + hook(receiver, "all", "send = new, update, end\nheader = X-Key: a b")
        + hook(receiver, "yard", "camera = shed, porch\nzone = lawn, yard\nsend = new")
        + hook(receiver, "shed", "camera = shed")
        + hook(receiver, "lawn", "zone = lawn")
    )
    daemon.wait_for(lambda: receiver.bodies("/yard"))
    daemon.stop()

    assert daemon.log.count("have no zone") == daemon.log.count('have no zone "lawn"') == 2

    everything, plain = receiver.bodies("/all"), receiver.bodies("/plain?key=1")
    event = everything[0]["event"]
    assert (event["camera"], event["label"], event["zones"]) == ("porch", "person", [])
    assert everything[0]["snapshot_path"] == f"/api/v1/events/{event['id']}/snapshot.jpg"
    assert plain == [body for body in everything if body["type"] != "update"] != everything
    assert {id for change, id in story(plain) if change == "end"} == {id for _, id in story(plain)}

    entered = story(receiver.bodies("/yard"))
    assert {change for change, _ in entered} == {"new"} and len(set(entered)) == len(entered)
    assert all(body["event"]["zones"] == ["yard"] for body in receiver.bodies("/yard"))

    headers = {delivery.path: delivery.headers for delivery in receiver.deliveries}
    assert set(headers) == {"/all", "/plain?key=1", "/yard"}
    assert headers["/all"]["X-Key"] == "a b" and "Authorization" not in headers["/all"]
    assert headers["/all"]["Content-Type"] == "application/json"
    assert (
        headers["/plain?key=1"]["Authorization"].split()[1]
        == base64.b64encode(b"ann:p@ss").decode()
    )


def test_a_start_gets_its_end_when_its_camera_is_removed(serve, receiver, visitors):
    def ids(change):
        return {id for kind, id in story(receiver.bodies("/door")) if kind == change}

    shed = "[camera shed]\nsource = rtsp://127.0.0.1:1/\n"
    daemon = serve(f"[camera porch]\n{visitors}" + hook(receiver, "door", "camera = porch"))
    daemon.wait_for(lambda: ids("new") - ids("end"))
    daemon.reload(shed + hook(receiver, "door", "camera = shed"))
    daemon.wait_for(lambda: ids("new") == ids("end"))


def test_retries_in_order_gives_up_and_waits_for_nobody(serve, receiver, visitors, capfd):
    receiver.answers = {
        "/slow": repeat(None),
        "/flaky": iter([503, 429]),
        "/broken?s3cret": repeat(500),
        "/moving": repeat(307),
    }
    settings = (
        f"[camera porch]\n{visitors}"
        + "".join(hook(receiver, name) for name in ["slow", "flaky", "moving", "sound"])
        + f"[webhook broken]\nurl = {receiver.url}/broken?s3cret\nretries = 1\nheader = K: s3cret\n"
    )
    daemon = serve(settings)
    daemon.wait_for(lambda: receiver.bodies("/flaky"))
    daemon.reload(settings)
    daemon.wait_for(
        lambda: all(
            len(receiver.bodies(path)) >= 4
            for path in ["/flaky", "/broken?s3cret", "/sound", "/moving"]
        )
    )
    first, second, *_ = sound = story(receiver.bodies("/sound"))
    assert story(receiver.bodies("/flaky"))[:4] == [first, first, first, second]
    assert story(receiver.bodies("/broken?s3cret"))[:4] == [first, first, second, second]
    assert story(receiver.bodies("/moving"))[:4] == sound[:4] and not receiver.bodies("/moved")
    assert set(story(receiver.bodies("/slow"))) == {first}

    daemon.reload(settings.replace("/slow\n", "/mended\n"))
    daemon.wait_for(lambda: story(receiver.bodies("/mended"))[:4] == sound[:4])
    assert (
        daemon.log.count(f"webhook broken: cannot deliver to {receiver.url}: it answered 500") == 1
    )
    assert daemon.log.count("webhook broken: gave up") == 1
    assert "webhook flaky: delivering again" in daemon.log
    assert "redirects are not followed" in daemon.log and "s3cret" not in daemon.log
    daemon.stop()
    assert "nobody wants" not in capfd.readouterr().out


def test_refuses_a_certificate_that_it_cannot_verify(serve, visitors, tmp_path):
    make_certificates(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    with Receiver(tls) as receiver:
        daemon = serve(f"[camera porch]\n{visitors}" + hook(receiver, "unknown"))
        daemon.wait_for(lambda: "cannot deliver" in daemon.log)
        assert "certificate" in daemon.log and not receiver.deliveries


def test_a_refusal_is_logged_with_its_reason_and_without_the_secret(serve, receiver, visitors):
    receiver.answers = {"/hook/s3cret": repeat(400)}
    daemon = serve(f"[camera porch]\n{visitors}[webhook a]\nurl = {receiver.url}/hook/s3cret\n")
    daemon.wait_for(lambda: "it answered 400: no topic at /hook/...\n" in daemon.log)
    assert "s3cret" not in daemon.log
