"""Holds the routes' real answers to proto/openapi.json."""

import json
import re
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import jsonschema
from cameras import MjpegCamera
from web import bearer, form, news, opened

ROOT = Path(__file__).resolve().parents[2]
SPEC = json.loads((ROOT / "proto/openapi.json").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, methods in SPEC["paths"].items()
    for method, operation in methods.items()
}
CAMERA = "/api/v1/cameras/{name}"
EVENT = "/api/v1/events/{id}"
DEEPSTACK = "/v1/vision/detection"
OTHER_MODELS = {("POST", "/v1/vision/{name}"), ("POST", "/v1/vision/{name}/{id}")}
ONVIF = {("POST", "/api/v1/onvif/discover"), ("POST", "/api/v1/onvif/streams")}  # see test_onvif.py
NOT_YET = (409, 503)  # as when a stalled machine has no picture of this moment


def routes_in_c():
    """The access that each needs."""
    source = (ROOT / "daemon/api/api.c").read_text()
    rows = re.findall(r'\{"([A-Z]+)",\s+"(/[^"]*)",\s+\w+,\s+\.needs = ACCESS_(\w+)', source)
    assert len(rows) == len(re.findall(r'\{"[A-Z]+",\s+"/', source))
    return {(method, path): needs for method, path, needs in rows}


def resolve(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return SPEC["components"][kind][name]


def validate(value, schema):
    jsonschema.Draft202012Validator(schema | {"components": SPEC["components"]}).validate(value)


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, (dict, list)):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(child)


class Inspector:
    """Asks a daemon, checks each answer, and remembers which routes have succeeded."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.succeeded = set()

    def ask(self, method, route, status=200, headers=None, body=None, name="cam", id=1, **query):
        operation = OPERATIONS[method, route]
        assert query.keys() <= {resolve(each)["name"] for each in operation.get("parameters", [])}
        if isinstance(body, dict) and status < 300:
            validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
        url = f"{route.format(name=name, id=id)}?{urlencode(query)}"

        def try_once():
            answer = self.daemon.raw(method, url, headers, body)
            assert answer.status in (status, *NOT_YET), (method, url, answer.body)
            content = answer.body
            if schema := self.check_head(method, route, answer).get("schema"):
                validate(content := json.loads(content), schema)
            return answer.status == status and [content]

        return self.daemon.wait_for(try_once)[0]

    def check_head(self, method, route, answer):
        """Gives the description of the body."""
        described = resolve(OPERATIONS[method, route]["responses"][str(answer.status)])
        for name, header in described.get("headers", {}).items():
            assert name in answer.headers
            if "content" in header:
                schema = header["content"]["application/json"]["schema"]
                validate(json.loads(answer.headers[name]), schema)
        if answer.status < 300:
            self.succeeded.add((method, route))
        return described["content"][answer.headers.get_content_type()]


def test_the_document_is_strict_and_has_the_routes_of_the_table():
    routes = routes_in_c()
    assert OPERATIONS.keys() == routes.keys()
    for route, operation in OPERATIONS.items():
        assert (operation.get("security") == []) == (routes[route] == "NONE"), route
    for node in nodes(SPEC):
        resolve(node)
    for schema in SPEC["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    for node in nodes(SPEC["components"]["schemas"]):
        if node.get("type") == "object":
            assert node["additionalProperties"] is False
            assert node["required"] == list(node["properties"])


def test_the_manual_has_a_row_for_each_route():
    rows = re.findall(r"^\| `([A-Z]+) (/\S*)` \| (\w+) ", (ROOT / "docs/api.md").read_text(), re.M)
    assert {(method, path): needs.upper() for method, path, needs in rows} == routes_in_c()


def check_query_keys(daemon):
    """A filter that was passed over would give a wrong result."""
    searches = ["detections", "events", "events/counts", "events.csv", "crossings", "stream"]
    for method, route in [*(("GET", each) for each in searches), ("DELETE", "events")]:
        described = OPERATIONS[method, f"/api/v1/{route}"]["parameters"]
        message = daemon.api(f"{route}?camrea=porch", method, 400)["error"]["message"]
        taken = message.removeprefix("camrea: unknown parameter; this route takes ").split(", ")
        assert set(taken) == {resolve(each)["name"] for each in described}
        twice = daemon.api(f"{route}?camera=a&camera=b&camera=c", method, 400)
        assert twice["error"]["message"] == "camera: give it only once"
    daemon.api("events/1?camera=porch", "DELETE", 400)
    daemon.api("events?&limit=1&&")


def test_every_route_refuses_as_described(serve):
    daemon = serve("read_token = looker\n")
    ask = Inspector(daemon).ask
    for (method, route), needs in routes_in_c().items():
        responses = OPERATIONS[method, route]["responses"]
        takes_form = route.startswith("/v1/vision/")
        if takes_form:
            ask(method, route, 401, *form(api_key="wrong"))
        elif needs != "NONE":
            ask(method, route, 401, headers={})
        if needs == "FULL":
            ask(method, route, 403, bearer("looker"))
        if method != "GET":
            ask(method, route, 403, {"Origin": "http://elsewhere.example"})
        if "413" in responses:
            ask(method, route, 413, {"Content-Length": "99999999"})
        if (method, route) in OTHER_MODELS:
            ask(method, route, 404, *form(api_key="looker"))
        elif "{" in route:
            ask(method, route, 404, body='{"correct": false}' if method == "POST" else None)
    ask("POST", "/api/v1/login", 400, body="{")
    ask("POST", "/api/v1/login", 401, body={"token": "wrong"})
    ask("POST", DEEPSTACK, 400)
    ask("GET", "/api/v1/stream", 400, frames=2)
    ask("DELETE", "/api/v1/events", 400)
    for route in ["detections", "events", "events/counts", "events.csv"]:
        ask("GET", f"/api/v1/{route}", 400, since="yesterday")
    check_query_keys(daemon)

    for path, methods in SPEC["paths"].items():
        answer = daemon.raw("OPTIONS", path.format(name="cam", id=1))
        allowed = [*map(str.upper, methods), *["HEAD"] * ("get" in methods)]
        assert answer.status == 405
        assert sorted(answer.headers["Allow"].split(", ")) == sorted(allowed)
    assert daemon.api("cameras/", status=404)["error"]["message"] == "there is no such route"


def follow_the_news(inspector):
    """Until there has been one of each kind."""
    with opened(inspector.daemon, "/api/v1/stream?frames=1") as response:
        schemas = inspector.check_head("GET", "/api/v1/stream", response)["x-events"]
        feed, seen = news(response), set()

        def has_seen_all():
            for name, data in islice(feed, 5):
                validate(data, schemas[name])
                seen.add(name)
            return seen == schemas.keys()

        inspector.ask("PATCH", CAMERA, body={"update_interval": 9})
        inspector.daemon.wait_for(has_seen_all)


def visit_the_service(ask, daemon, picture):
    for route in ["/", "/healthz", "/metrics", "/api/v1/session", "/api/v1/cameras"]:
        ask("GET", route)
    ask("GET", "/api/v1/webhooks")
    ask("POST", "/api/v1/webhooks/{name}/test", name="away")
    ask("GET", "/page/{name}", name="main.js")
    assert ask("GET", "/api/v1/openapi.json") == SPEC
    ask("POST", "/api/v1/login", body={"token": daemon.token})
    ask("POST", "/api/v1/logout")
    ask("POST", "/api/v1/reload")
    assert ask("GET", "/api/v1/reload") == {"error": None}
    assert ask("GET", "/api/v1/teacher")["state"] == "off"
    headers, body = form(api_key=daemon.token, image=picture)
    assert ask("POST", DEEPSTACK, 200, headers, body)["predictions"]


def visit_the_events(ask, daemon):
    def pictured():
        events = ask("GET", "/api/v1/events", camera="cam")["events"]
        return [event["id"] for event in events if event["snapshot"]]

    event = daemon.wait_for(pictured)[-1]
    assert daemon.wait_for(lambda: ask("GET", "/api/v1/detections", limit=1)["next"])
    assert ask("GET", "/api/v1/events/counts")["counts"]
    ask("GET", "/api/v1/events.csv")
    ask("GET", "/api/v1/crossings", line="door")
    ask("GET", "/api/v1/crossings.csv")
    daemon.wait_for(lambda: ask("GET", EVENT, id=event)["path"])
    ask("GET", f"{EVENT}/snapshot.jpg", id=event)
    ask("GET", f"{EVENT}/thumbnail.jpg", id=event)
    daemon.wait_for(lambda: daemon.raw("GET", f"/api/v1/events/{event}/clip").status == 200)
    ask("GET", f"{EVENT}/clip", id=event)
    ask("GET", f"{EVENT}/clip.mp4", id=event)
    for status, part in [(206, "bytes=0-9"), (416, "bytes=999999999-")]:
        ask("GET", f"{EVENT}/clip.mp4", status, bearer(daemon.token) | {"Range": part}, id=event)
    ask("POST", f"{EVENT}/feedback", 400, id=event, body={"correct": "no"})
    ask("POST", f"{EVENT}/feedback", id=event, body={"correct": False})
    ask("POST", f"{EVENT}/links", id=event)
    ask("DELETE", EVENT, id=event)
    ask("DELETE", "/api/v1/events", camera="cam")


def visit_the_camera(ask, daemon):
    ask("GET", f"{CAMERA}/detections")
    ask("PATCH", CAMERA, 400, body={"detect": 1})
    assert ask("PATCH", CAMERA, body={"detect": True, "update_interval": 0})["detect"]
    assert ask("GET", CAMERA)["update_interval"] == 0
    zone = {"name": "lawn", "points": [[0, 0], [1, 0], [1, 1]]}
    ask("PUT", f"{CAMERA}/zones", 400, body={"zones": [zone, zone]})
    ask("PUT", f"{CAMERA}/zones", body={"zones": [zone]})
    ask("PUT", f"{CAMERA}/zones", 412, bearer(daemon.token) | {"If-Match": '"0"'}, {"zones": []})
    ask("GET", f"{CAMERA}/zones")
    ask("GET", f"{CAMERA}/last.jpg")

    mark = {"kind": "false", "box": {"x": 250, "y": 200, "w": 36, "h": 90}}
    ask("POST", f"{CAMERA}/corrections", 400, body={})
    ask("POST", f"{CAMERA}/corrections", 409, body=mark | {"time": "2001-01-01T00:00:00Z"})
    correction = ask("POST", f"{CAMERA}/corrections", 201, body=mark)
    ask("GET", f"{CAMERA}/corrections")
    ask("DELETE", f"{CAMERA}/corrections/{{id}}", id=correction["id"])


def visit_an_added_camera(ask, picture):
    mjpeg = MjpegCamera(picture)
    try:
        ask("POST", "/api/v1/test-picture", body={"source": mjpeg.url})
    finally:
        mjpeg.stop()
    ask("POST", "/api/v1/cameras", 201, body={"name": "new", "source": "rtsp://127.0.0.1:1/"})
    ask("PATCH", f"{CAMERA}/settings", name="new", body={"fps": 2})
    ask("GET", f"{CAMERA}/settings", name="new")
    ask("DELETE", CAMERA, name="new")
    ask("POST", "/api/v1/webhooks", 201, body={"name": "new", "url": "http://127.0.0.1:1/"})
    ask("DELETE", "/api/v1/webhooks/{name}", name="new")


def visit_the_learner(ask, daemon):
    def has_shown(outcome):
        updates = ask("GET", f"{CAMERA}/learner")["updates"]
        return any(update["outcome"] == outcome for update in updates)

    daemon.wait_for(lambda: has_shown("kept"))
    ask("POST", f"{CAMERA}/learner/pause")
    ask("GET", f"{CAMERA}/learner/export")
    ask("POST", f"{CAMERA}/learner/rollback", 202)
    daemon.wait_for(lambda: has_shown("rolled_back"))
    ask("POST", f"{CAMERA}/learner/reset", 202)
    ask("POST", f"{CAMERA}/learner/resume")


def test_every_route_answers_as_described(serve, footage):
    camera = f"source = {footage}\nloop = true\nmin_height = 70\nupdate_interval = 10\n"
    webhook = "[webhook away]\nurl = http://127.0.0.1:1/\n"
    daemon = serve(f"public_url = https://egret.example.org\n[camera cam]\n{camera}{webhook}")
    inspector = Inspector(daemon)
    follow_the_news(inspector)
    with opened(daemon, "/api/v1/cameras/cam/stream.mjpeg") as response:
        inspector.check_head("GET", f"{CAMERA}/stream.mjpeg", response)
    picture = inspector.ask("GET", f"{CAMERA}/picture.jpg")

    visit_the_service(inspector.ask, daemon, picture)
    visit_an_added_camera(inspector.ask, picture)
    visit_the_learner(inspector.ask, daemon)
    visit_the_camera(inspector.ask, daemon)
    visit_the_events(inspector.ask, daemon)
    assert inspector.succeeded == OPERATIONS.keys() - OTHER_MODELS - ONVIF
