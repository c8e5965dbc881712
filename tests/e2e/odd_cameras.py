"""Cameras on loopback that bend their protocols, as real ones do, at ten frames a second."""

import hashlib
import itertools
import re
import socket
import socketserver
import struct
import threading
import time
from contextlib import suppress
from urllib.request import parse_http_list, parse_keqv_list

from cameras import ENCODED, PASSWORD, USER

PERIOD = 0.1
HOUR = 3600 * 90000  # in RTP's ticks


class Handler(socketserver.StreamRequestHandler):
    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()
        self.lock = threading.Lock()
        self.nonce = f"nonce{self.server.port}"

    def send(self, data):
        with self.lock:
            self.request.sendall(data)

    def read_request(self):
        """False at the end. RTCP is passed over."""
        while (first := self.rfile.read(1)) == b"$":
            self.rfile.read(struct.unpack(">xH", self.rfile.read(3))[0])
        lines = [(first + self.rfile.readline()).decode().strip()]
        while line := self.rfile.readline().decode().strip():
            lines.append(line)
        if not lines[0]:
            return False
        self.server.requests.append(lines)
        self.method, self.uri, _ = lines[0].split()
        self.headers = dict(line.split(": ", 1) for line in lines[1:])
        return True

    def challenge(self):
        """The header that demands a login, unless the request has the right one."""
        algorithm = self.server.digest
        if not algorithm:
            return None

        def hashed(*words):
            name = algorithm.replace("-", "", 1).replace("-", "_")
            return hashlib.new(name, ":".join(words).encode()).hexdigest()

        with suppress(KeyError):
            login = parse_keqv_list(parse_http_list(self.headers["Authorization"][7:]))
            secret = hashed(USER, "camera", self.server.password)
            words = self.nonce, login["nc"], login["cnonce"], "auth", hashed(self.method, self.uri)
            if login["response"] == hashed(secret, *words):
                return None
        offer = f'realm="camera", nonce="{self.nonce}", algorithm={algorithm}, qop="auth"'
        return f"WWW-Authenticate: Digest {offer}\r\n"


class Camera(socketserver.ThreadingTCPServer):
    """`tls` is an SSLContext, and `digest` the algorithm of a login."""

    daemon_threads = True
    tls = digest = None
    password = PASSWORD

    def __init__(self, handler, **traits):
        super().__init__(("127.0.0.1", 0), handler)
        vars(self).update(traits)
        self.port = self.server_address[1]
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def __exit__(self, *failure):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client):
        """Clients hang up when they like."""

    @property
    def url(self):
        login = f"{USER}:{ENCODED}@" if self.digest and self.password else ""
        return f"{self.scheme}{'s' if self.tls else ''}://{login}127.0.0.1:{self.port}/live"


class RtspHandler(Handler):
    def handle(self):
        self.ended = threading.Event()
        try:
            while self.read_request() and self.method != "TEARDOWN":
                self.asked_at = time.monotonic()
                status, headers, body = self.answer()
                head = f"RTSP/1.0 {status}\r\nCSeq: {self.headers['CSeq']}\r\n{headers}"
                self.send(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                if self.method == "PLAY" and status == "200 OK":
                    threading.Thread(target=self.play, daemon=True).start()
        finally:
            self.ended.set()

    def answer(self):
        if challenge := self.challenge():
            return "401 Unauthorized", challenge, ""
        if self.method == "DESCRIBE":
            track = "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
            return "200 OK", "", f"v=0\r\ns=camera\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n{track}"
        if self.method != "SETUP":
            return "200 OK", "", ""
        transport = self.headers["Transport"]
        if "TCP" in transport and self.server.refuses_tcp:
            return self.server.refuses_tcp, "", ""
        self.udp_port = re.search(r"client_port=(\d+)", transport)
        return (
            "200 OK",
            f"Transport: {transport}\r\nSession: 1;timeout={self.server.expiry}\r\n",
            "",
        )

    def play(self):
        camera, sequence = self.server, itertools.count()
        camera.sessions += 1
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.1", 0))
            for number, units in enumerate(camera.frames()):
                expired = time.monotonic() - self.asked_at > camera.expiry
                if self.ended.wait(PERIOD) or expired or camera.closing.is_set():
                    break
                stamp, source = camera.stamp(number) % 2**32, camera.source_id(number)
                for unit in units:
                    kind = 96 | (unit is units[-1]) << 7
                    packet = struct.pack(">BBHII", 0x80, kind, next(sequence), stamp, source) + unit
                    if self.udp_port:
                        udp.sendto(packet, ("127.0.0.1", int(self.udp_port[1])))
                    else:
                        self.send(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
            self.request.shutdown(socket.SHUT_RDWR)


def frames_of(h264):
    """The NAL units of each frame of a bare stream with delimiters."""
    frames = re.split(b"\0?\0\0\1\x09.", h264.read_bytes(), flags=re.S)[1:]
    return [re.split(b"\0?\0\0\1", frame)[1:] for frame in frames]


class OddRtspCamera(Camera):
    """`frames()` gives those of one session."""

    scheme = "rtsp"
    refuses_tcp = None  # the status that it does so with
    expiry = 600  # seconds without a request, after which a session ends
    sessions = 0

    def __init__(self, frames, **traits):
        super().__init__(RtspHandler, frames=frames, **traits)

    def stamp(self, number):
        return number * 9000

    def source_id(self, number):
        return 1


class HttpHandler(Handler):
    def handle(self):
        if not self.read_request():
            return
        if challenge := self.challenge():
            self.send(f"HTTP/1.0 401 No\r\n{challenge}Content-Length: 0\r\n\r\n".encode())
            return
        if self.server.moved_to and not self.server.moved_to.endswith(self.uri):
            self.send(f"HTTP/1.0 302 Found\r\nLocation: {self.server.moved_to}\r\n\r\n".encode())
            return
        self.send(f"HTTP/1.0 200 OK\r\n{self.server.headers}\r\n\r\n".encode())
        for piece in self.server.pieces():
            self.send(piece)
            if self.server.closing.wait(PERIOD):
                return


class OddHttpCamera(Camera):
    """`pieces()` gives the body of one answer."""

    scheme = "http"
    moved_to = None  # the URL that it redirects to

    def __init__(self, headers, pieces, **traits):
        super().__init__(HttpHandler, headers=headers, pieces=pieces, **traits)
