"""Mocks of ntfy, Telegram, Slack and Discord on loopback, written from their API documents.

Each refuses what its service would, and keeps what a person would be shown. The fixture is
`services`.
"""

import email
import email.policy
import json
import re
import threading
from email.header import decode_header, make_header
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest

PATHS = {
    "ntfy": "/ntfy/s3cret-topic",
    "telegram": "/telegram/bot123456:s3cret-token",
    "slack": "/slack/services/T0/B0/s3cret",
    "discord": "/discord/api/webhooks/1/s3cret",
}


class Shown(NamedTuple):
    text: str
    picture: bytes | str | None  # uploaded, or a URL
    links: list


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(message)


def fields_of(headers, body):
    """Of JSON, or of a multipart form, where a file's bytes stay bytes."""
    if headers.get_content_type() == "application/json":
        return json.loads(body)
    head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
    fields = {}
    for part in email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts():
        content = part.get_payload(decode=True)
        name = part.get_param("name", header="content-disposition")
        fields[name] = content if part.get_filename() else content.decode()
    return fields


def ntfy(server, url, headers, body):
    def header(name):
        require(headers.get(name, "").isascii(), "headers are ASCII")
        return str(make_header(decode_header(headers.get(name, ""))))

    attached = "Filename" in headers
    require(server.takes_pictures or not attached, "invalid request: attachments not allowed")
    text = f"{header('Title')}\n{header('Message') if attached else body.decode()}"
    links = re.findall(r"http\S+", f"{header('Click')} {header('Actions')}")
    return Shown(text, body if attached else None, links), 200, {"topic": url.path}


def telegram(server, url, headers, body):
    fields = dict(parse_qsl(url.query)) | fields_of(headers, body)
    method = url.path.removeprefix(PATHS["telegram"])
    require(method in ("/sendPhoto", "/sendMessage"), "Not Found")
    require(fields.get("chat_id") == "-100", "Bad Request: chat not found")
    require("parse_mode" not in fields, "this mock reads no markup")
    require((method == "/sendPhoto") == isinstance(fields.get("photo"), bytes), "no photo")
    text = fields["caption" if method == "/sendPhoto" else "text"]
    require(0 < len(text) <= 1024, "Bad Request: message caption is too long")
    return Shown(text, fields.get("photo"), re.findall(r"http\S+", text)), 200, {"ok": True}


def slack(server, url, headers, body):
    message = json.loads(body)
    require(message.get("text"), "no_text")
    texts, links, picture = [], [], None
    for block in message["blocks"]:
        if block["type"] == "image":
            require(server.takes_pictures and block["alt_text"], "invalid_blocks")
            picture = block["image_url"]
        elif block["text"]["type"] == "mrkdwn":
            links += re.findall(r"<(http[^|>]+)\|\w+>", block["text"]["text"].replace("&amp;", "&"))
        else:
            texts.append(block["text"]["text"])
    require(not re.search("[<>]", "".join([message["text"], *texts])), "a mention or a link")
    text = "\n".join(texts).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return Shown(text, picture, links), 200, "ok"


def discord(server, url, headers, body):
    fields = fields_of(headers, body)
    message = json.loads(fields["payload_json"]) if "payload_json" in fields else fields
    require(0 < len(message["content"]) <= 2000, "Invalid Form Body")
    require(message.get("allowed_mentions") == {"parse": []}, "it could mention someone")
    link = r"\n\[\w+\]\(<(\S+)>\)"
    text = re.sub(link, "", message["content"])
    require(not re.search(r"[*_~`|<]", re.sub(r"\\.", "", text)), "a name became markup")
    links = re.findall(link, message["content"])
    return Shown(re.sub(r"\\(.)", r"\1", text), fields.get("files[0]"), links), 204, None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        url = urlsplit(self.path)
        name = url.path.split("/")[1]
        service = {"ntfy": ntfy, "telegram": telegram, "slack": slack, "discord": discord}[name]
        try:
            shown, status, answer = service(self.server, url, self.headers, body)
            self.server.shown[name].append(shown)
        except Refusal as refusal:
            status, answer = 400, {"error": str(refusal)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode() if answer else b"")

    def log_message(self, *arguments):
        pass


class Services(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.shown = {name: [] for name in PATHS}
        self.takes_pictures = True
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def hook(self, name, lines=""):
        """The section of a webhook that has its format's name."""
        url = f"http://127.0.0.1:{self.server_port}{PATHS[name]}"
        chat = "chat = -100\n" if name == "telegram" else ""
        return f"[webhook {name}]\nformat = {name}\nurl = {url}\n{chat}{lines}\n"

    def titles(self, name):
        return [shown.text.splitlines()[0] for shown in self.shown[name]]


@pytest.fixture
def services():
    with Services() as server:
        yield server
        server.shutdown()
