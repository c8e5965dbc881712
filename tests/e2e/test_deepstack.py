"""The route through which recorders use egret as their detector."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
from cameras import ffmpeg
from web import bearer, form

ROUTE = "/v1/vision/detection"


@pytest.fixture
def street(footage, tmp_path):
    path = tmp_path / "street.jpg"
    ffmpeg("-i", footage, "-frames:v", 1, "-q:v", 2, path)
    return path


def detect(daemon, headers={}, **fields):
    form_headers, body = form(**fields)
    return daemon.request("POST", ROUTE, form_headers | headers, body)


def test_finds_what_the_command_finds(serve, cli, street):
    daemon = serve("read_token = looker\n")
    image = street.read_bytes()
    status, answer = detect(daemon, api_key="looker", image=image)
    assert status == 200 and answer["success"]

    expected = json.loads(cli.output("detect", street, "--threshold", 0.4))["detections"]
    assert len(answer["predictions"]) == len(expected) >= 2
    for prediction, detection in zip(answer["predictions"], expected):
        x, y, w, h = detection["box"].values()
        corners = [prediction[key] for key in ["x_min", "y_min", "x_max", "y_max"]]
        assert corners == pytest.approx([x, y, x + w, y + h], abs=0.7)
        assert (prediction["label"], prediction["confidence"]) == (
            "person",
            detection["confidence"],
        )

    best = answer["predictions"][0]
    _, strict = detect(
        daemon, bearer("looker"), image=image, min_confidence=str(best["confidence"])
    )
    assert {each["confidence"] for each in strict["predictions"]} == {best["confidence"]}

    with ThreadPoolExecutor(4) as clients:
        answers = clients.map(lambda _: detect(daemon, image=image, api_key="looker"), range(4))
        assert list(answers) == [(200, answer)] * 4


def test_stalled_uploads_are_bounded_and_leave_room_for_a_crop(serve, street, tmp_path):
    daemon = serve()
    ffmpeg("-i", street, "-vf", "crop=320:320", crop := tmp_path / "crop.jpg")
    size, unsent = 8 << 20, 100
    with ExitStack() as stack:
        uploads = [HTTPConnection("127.0.0.1", daemon.port) for _ in range(10)]
        for upload in uploads:
            stack.callback(upload.close)
            upload.request("POST", ROUTE, bytes(size - unsent), {"Content-Length": size})
        client = stack.enter_context(ThreadPoolExecutor())
        answer = client.submit(detect, daemon, api_key=daemon.token, image=crop.read_bytes())
        while wait([answer], timeout=3).not_done:  # or they would be closed for being idle
            unsent -= 1
            for upload in uploads:
                upload.send(b"\0")
        assert answer.result()[0] == 200
        statuses = []
        for upload in reversed(uploads):
            upload.send(bytes(unsent))
            statuses.append(upload.getresponse().status)
    assert set(statuses) == {400, 503}
    assert detect(daemon, api_key=daemon.token, image=bytes(size // 2))[0] == 400


def test_refuses_in_the_shape_that_recorders_read(serve, street):
    daemon = serve()
    image, key = street.read_bytes(), daemon.token
    size = image.index(b"\xff\xc0\x00\x11") + 5
    vast = image[:size] + b"\x14\x00\x14\x00" + image[size + 4 :]
    headers, whole = form(api_key=key, image=image)
    for (status, answer), expected, words in [
        (detect(daemon, image=image), 401, "api_key"),
        (detect(daemon, image=image, api_key="wrong"), 401, "api_key"),
        (detect(daemon, bearer("wrong"), image=bytes(3 << 20)), 401, "Bearer"),
        (detect(daemon, api_key=key), 400, "no field image"),
        (detect(daemon, api_key=key, image=b""), 400, ""),
        (detect(daemon, api_key=key, image=b"not a picture"), 400, "JPEG"),
        (detect(daemon, api_key=key, image=vast), 400, "pixels"),
        (detect(daemon, api_key=key, image=image, min_confidence="2"), 400, "min_confidence"),
        (detect(daemon, api_key=key, image=bytes(9 << 20)), 413, "at most"),
        (daemon.request("POST", ROUTE, body=image), 400, "multipart"),
        (daemon.request("POST", ROUTE, headers | bearer(key), whole[:-99]), 400, "multipart"),
        (daemon.request("POST", ROUTE, headers, whole[:-99]), 400, "multipart"),
    ]:
        assert (status, answer["success"], answer["predictions"]) == (expected, False, [])
        assert words in answer["error"]


def test_takes_a_form_as_dotnet_writes_it(serve, street):
    daemon = serve()
    headers, body = form(api_key=daemon.token, image=street.read_bytes())
    headers["Content-Type"] += "; charset=UTF-8"
    bare = body.replace(b'"api_key"', b"api_key").replace(b'"image"', b"image")
    status, answer = daemon.request("POST", ROUTE, headers, bare)
    assert status == 200 and answer["predictions"]


def test_needs_no_key_only_from_listed_addresses_and_logs_a_refusal(serve, street):
    daemon = serve("deepstack_clients = 127.0.0.2, 127.0.1.0/24, ::1\n")
    image = street.read_bytes()
    assert [detect(daemon, image=image, api_key="gu3ss")[0] for _ in range(3)] == [401] * 3
    assert daemon.log.count("refused 127.0.0.1: the form's field api_key is wrong") == 1
    assert "gu3ss" not in daemon.log

    daemon.reload("deepstack_clients = 127.0.0.2, 127.0.0.0/31\n")
    assert detect(daemon, image=image)[1]["predictions"]
    assert detect(daemon, {"X-Forwarded-For": "127.0.0.9"}, image=image)[0] == 401
    assert daemon.request("GET", "/api/v1/cameras", {})[0] == 401
    status, answer = daemon.request("POST", "/v1/vision/custom/ipcam", *form(image=image))
    assert (status, answer["success"]) == (404, False)

    refusal = daemon.reload("deepstack_clients = nas.local\n", 400)["error"]["message"]
    assert "deepstack_clients" in refusal and daemon.api("reload") == {"error": refusal}
    daemon.reload("")
    assert detect(daemon, image=image)[0] == 401
