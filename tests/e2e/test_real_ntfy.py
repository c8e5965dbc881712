"""Alerts through ntfy's own server, on loopback. $NTFY names the program."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack
from urllib.request import urlopen

import pytest
from cameras import reserve_port

pytestmark = pytest.mark.skipif("NTFY" not in os.environ, reason="NTFY names no ntfy server")


@pytest.fixture
def start_ntfy(tmp_path):
    """Gives the server's URL."""
    with ExitStack() as stack:

        def start(*options):
            address = stack.enter_context(reserve_port()).getsockname()
            url = "http://%s:%d" % address
            command = [os.environ["NTFY"], "serve", "--listen-http", url[7:], "--base-url", url]
            server = stack.enter_context(subprocess.Popen([*command, *options], cwd=tmp_path))
            stack.callback(server.kill)
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        return url
                assert server.poll() is None
                time.sleep(0.05)

        yield start


def messages(url):
    with urlopen(f"{url}/door/json?poll=1") as response:
        return [json.loads(line) for line in response]


def test_words_picture_and_links_arrive(serve, start_ntfy, visitors):
    full, bare = start_ntfy("--attachment-cache-dir", "attachments"), start_ntfy()
    daemon = serve(
        f"public_url = https://egret.example.org\n[camera Tür]\n{visitors}"
        f"[webhook full]\nformat = ntfy\nurl = {full}/door\n"
        f"[webhook bare]\nformat = ntfy\nurl = {bare}/door\n"
    )
    alert, plain = (daemon.wait_for(lambda: messages(url))[0] for url in (full, bare))
    for message in alert, plain:
        assert message["title"].endswith(" at Tür") and message["message"].startswith("Seen at ")
    path = alert["click"].removeprefix("https://egret.example.org")
    assert daemon.raw("GET", path, headers={}).status == 200
    (action,) = alert["actions"]
    assert (action["action"], action["label"]) == ("view", "Video")
    assert re.search(r"/clip.mp4\?expires=\d+&signature=\w{64}$", action["url"])
    assert alert["attachment"]["type"] == "image/jpeg" and "attachment" not in plain
    with urlopen(alert["attachment"]["url"]) as picture:
        assert picture.read().startswith(b"\xff\xd8\xff")
    assert daemon.api("webhooks/full/test", "POST")["delivered"]
    assert "attachments not allowed" in daemon.api("webhooks/bare/test", "POST")["answer"]
