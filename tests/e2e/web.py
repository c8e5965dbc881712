"""The daemon's streams and forms, as a client sees them."""

import http.client
import json
from contextlib import closing, contextmanager

from rig import PATIENCE_SECONDS


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def opened(daemon, path, headers=None):
    """The response to a GET, with its body unread."""
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE_SECONDS)
    with closing(connection):
        connection.request("GET", path, headers=headers or bearer(daemon.token))
        with connection.getresponse() as response:
            yield response


def refusal(answer):
    return answer.status, json.loads(answer.body)["error"]["code"]


def news(response):
    """The name and data of each server-sent event."""
    for line in response:
        data = response.readline().removeprefix(b"data: ")
        assert response.readline() == b"\n"
        yield line.decode().removeprefix("event: ").strip(), json.loads(data)


def parts(response):
    """The caption and JPEG of each part of an MJPEG stream."""
    while response.readline() == b"--egret-frame\r\n":
        headers = http.client.parse_headers(response)
        if not headers:
            return
        jpeg = response.read(int(headers["Content-Length"]))
        assert response.readline() == b"\r\n"
        yield json.loads(headers["Egret-Frame"]), jpeg


def form(**fields):
    """The headers and body of a multipart form. Bytes go as files."""
    body = b""
    for name, value in fields.items():
        is_file = isinstance(value, bytes)
        filename = f'; filename="{name}"' if is_file else ""
        head = f'--cut-here\r\nContent-Disposition: form-data; name="{name}"{filename}\r\n\r\n'
        body += head.encode() + (value if is_file else value.encode()) + b"\r\n"
    return {"Content-Type": "multipart/form-data; boundary=cut-here"}, body + b"--cut-here--\r\n"
