"""Network cameras on loopback, which want a login."""

import base64
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

USER = "viewer"
PASSWORD = "p@ss/w?rd%1 ;x"
ENCODED = quote(PASSWORD, safe="")
LOGIN = f'user = {USER}\npassword = "{PASSWORD}"\n'


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], check=True)


def reserve_port(address="127.0.0.1"):
    """A socket that keeps a port from other tests, while a server may come and go on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((address, 0))
    return holder


class RtspCamera:
    """Plays the clip from its start to each client. Shared media would be cheaper, but
    gst-rtsp-server 1.22 can abort when many clients join it at once."""

    def __init__(self, clip, address="127.0.0.1"):
        self.clip, self.address = clip, address
        self.reservation = reserve_port(address)
        self.port = self.reservation.getsockname()[1]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.stop()
        self.reservation.close()

    @property
    def url(self):
        """With its login."""
        return f"rtsp://{USER}:{ENCODED}@{self.address}:{self.port}/live"

    def start(self):
        script = Path(__file__).with_name("rtsp_camera.py")
        self.process = subprocess.Popen(
            [sys.executable, script, self.clip, self.address, str(self.port), USER, PASSWORD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert int(self.process.stdout.readline()) == self.port

    def tell(self, command):
        """One of the methods of Camera in rtsp_camera.py."""
        print(command, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def stop(self):
        with self.process:
            self.process.kill()


class MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            while not self.server.closing.wait(self.server.period):
                if picture := self.server.picture:
                    self.wfile.write(
                        b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
                        % (len(picture), picture)
                    )

    def log_message(self, *arguments):
        pass


class MjpegCamera(ThreadingHTTPServer):
    """Sends `picture` every `period` seconds. While it is None, connections stay open but mute."""

    def __init__(self, picture):
        super().__init__(("127.0.0.1", 0), MjpegHandler)
        self.picture = picture
        self.period = 0.05
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    @property
    def url(self):
        """With its login."""
        return f"http://{USER}:{ENCODED}@127.0.0.1:{self.server_port}/live"

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
