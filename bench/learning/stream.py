"""Plays a clip to `egret detect`, as uncompressed Matroska over HTTP on loopback.

egret reads such an answer as a file, so it takes every frame, by the clip's own clock.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zlib import crc32

import numpy as np

from learning.bench import Bench
from learning.clips import Clip, Image
from learning.scenes import Label, write_labels

NOISE = 3  # standard deviation, in levels of brightness
MEMORY_EVERY = 100  # frames


def element(identifier: int, *contents: bytes | int) -> bytes:
    """Matroska is written here because ffmpeg takes raw frames at only one fixed rate."""
    parts = [part.to_bytes(8) if isinstance(part, int) else part for part in contents]
    size = (1 << 56 | sum(map(len, parts))).to_bytes(8)
    return b"".join([identifier.to_bytes(4).lstrip(b"\0"), size, *parts])


def matroska_header(width: int, height: int) -> bytes:
    ebml = element(0x1A45DFA3, element(0x4282, b"matroska"))
    endless_segment = bytes.fromhex("18538067 ff")
    in_milliseconds = element(0x1549A966, element(0x2AD7B1, 1_000_000))
    video = element(0xE0, element(0xB0, width), element(0xBA, height), element(0x2EB524, b"I420"))
    number, kind, codec = element(0xD7, 1), element(0x83, 1), element(0x86, b"V_UNCOMPRESSED")
    tracks = element(0x1654AE6B, element(0xAE, number, kind, codec, video))
    return ebml + endless_segment + in_milliseconds + tracks


def matroska_cluster(seconds: float, planes: Sequence[bytes]) -> bytes:
    key_frame_of_track_1 = bytes.fromhex("81 0000 80")
    block = element(0xA3, key_frame_of_track_1, *planes)
    return element(0x1F43B675, element(0xE7, round(1000 * seconds)), block)


class Sensor:
    """Gives each frame fresh noise: a random stretch of one long draw, which is much faster."""

    def __init__(self, pixels: int) -> None:
        self.rewind(0)
        self.noise = self.random.normal(0, NOISE, 4 * pixels).round().astype(np.int16)

    def rewind(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def read(self, image: Image) -> list[bytes]:
        """The planes of I420, whose rows GStreamer expects to be multiples of four bytes."""
        luma = image[0].ravel()
        start = self.random.integers(len(self.noise) - len(luma))
        noisy = np.clip(luma + self.noise[start : start + len(luma)], 0, 255).astype(np.uint8)
        return [noisy.tobytes(), image[1, ::2, ::2].tobytes(), image[2, ::2, ::2].tobytes()]


@dataclass
class Playback:
    bench: Bench
    truth: Path
    found: Path
    parts: dict[str, range] = field(default_factory=dict)  # their frame numbers
    memory: dict[int, float] = field(default_factory=dict)  # resident MiB as a frame was sent

    def score(self, part: str) -> dict[str, float]:
        return self.bench.score(self.truth, self.found, self.parts[part][0], self.parts[part][-1])

    def frames_until_found(self, part: str) -> int:
        """All of the part's, if nobody is found."""
        frames = self.parts[part]
        found_in = (n for n in frames if self.bench.score(self.truth, self.found, n, n)["recall"])
        return next(found_in, frames.stop) - frames.start

    def encode(self, clip: Clip, process_id: int) -> Iterator[bytes]:
        """Notes the parts and the memory on the way, and writes the truth at the end."""
        labels: list[Label] = []
        seconds = 0.0
        for number, frame in enumerate(clip, 1):
            _, height, width = frame.image.shape
            height, width = height // 2 * 2, width // 8 * 8
            if number == 1:
                sensor = Sensor(width * height)
                yield matroska_header(width, height)
            if frame.part:
                first = self.parts[frame.part].start if frame.part in self.parts else number
                self.parts[frame.part] = range(first, number + 1)
                labels += (label._replace(frame=number) for label in frame.labels)
                if number == first:
                    sensor.rewind(crc32(frame.part.encode()))  # the same pixels after any past
            yield matroska_cluster(seconds, sensor.read(frame.image[:, :height, :width]))
            seconds += frame.seconds
            if number % MEMORY_EVERY == 0:
                pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
                self.memory[number] = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
        write_labels(self.truth, labels)


@contextmanager
def play(bench: Bench, clip: Clip, flags: Sequence[str]) -> Iterator[Playback]:
    """Runs egret to the end of the clip. The playback's files last as long as the context."""

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            with suppress(ConnectionError):  # egret has failed, and says why
                self.wfile.writelines(playback.encode(clip, egret.pid))

        def log_message(self, *_: object) -> None:
            pass

    class Server(HTTPServer):
        timeout = 0.02

        def handle_error(self, *_: object) -> None:
            raise  # or a fault in the clip would pass for its end

    with tempfile.TemporaryDirectory() as folder, Server(("127.0.0.1", 0), Camera) as server:
        playback = Playback(bench, Path(folder, "gt.txt"), Path(folder, "found.txt"))
        address = f"http://127.0.0.1:{server.server_port}/clip.mkv"
        command = bench.detect_command(address, playback.found, flags)
        with subprocess.Popen(command) as egret:
            while egret.poll() is None and not playback.truth.exists():
                server.handle_request()
        if egret.returncode:
            raise subprocess.CalledProcessError(egret.returncode, command)
        yield playback
