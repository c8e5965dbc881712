"""Busy footage at 10 frames a second, encoded as cameras do, and cached."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

FOOTAGE_SECONDS = 79
KEY_SECONDS = 2

H264 = f"-c:v libx264 -preset veryfast -bf 0 -g {10 * KEY_SECONDS} -sc_threshold 0"
H265 = (
    f"-c:v libx265 -preset ultrafast -x265-params log-level=0:bframes=0:keyint={10 * KEY_SECONDS}"
)
MJPEG = "-c:v mjpeg -huffman default -q:v 6"  # RTP knows only the standard tables


@dataclass(frozen=True)
class Clips:
    footage: Path
    cache: Path

    def make(self, name: str, source: Path, before: str, after: str) -> Path:
        """`before` and `after` are ffmpeg's options for the input and the output."""
        clip = self.cache / f"{name}.mkv"
        if not clip.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            draft = clip.with_suffix(".draft.mkv")
            command = [
                "ffmpeg",
                "-nostdin",
                "-v",
                "error",
                "-y",
                *before.split(),
                "-i",
                str(source),
            ]
            subprocess.run([*command, "-an", *after.split(), str(draft)], check=True)
            draft.rename(clip)
        return clip

    def encoded(self, name: str, options: str, seconds: int = FOOTAGE_SECONDS) -> Path:
        return self.make(
            f"{name}-{seconds}s", self.footage, "-stream_loop -1", f"-t {seconds} {options}"
        )

    def repeated(self, clip: Path, seconds: int, start: int = 0) -> Path:
        cut = f"-ss {start} -t {seconds} -c copy"
        return self.make(f"{clip.stem}-{seconds}s-from-{start}", clip, "-stream_loop -1", cut)

    def busy(self, seconds: int, camera: int = 0) -> Path:
        """640x480 H.264 at 700 kbit/s. Each camera starts elsewhere in the footage."""
        whole = self.encoded("busy", f"-s 640x480 {H264} -b:v 700k")
        return self.repeated(whole, seconds, camera * KEY_SECONDS % (FOOTAGE_SECONDS - 1))

    def empty(self) -> Path:
        """One frame: the median of the footage, which has nobody in it."""
        return self.make("empty", self.footage, "", "-vf fps=1/2,tmedian=15 -frames:v 1 -c:v ffv1")

    def quiet(self, seconds: int, kilobits: int) -> Path:
        """That frame with a sensor's noise, which takes up whatever bit rate it is given."""
        held = "scale=640:480,loop=-1:1,setpts=N/10/TB,noise=alls=6:allf=t"
        options = f"-vf {held} -r 10 -t 20 {H264} -b:v {kilobits}k"
        return self.repeated(self.make(f"quiet-{kilobits}k", self.empty(), "", options), seconds)

    def full_hd(self, seconds: int, camera: int) -> Path:
        """The busy footage at 1920x1080 and 3 Mbit/s."""
        whole = self.encoded("full-hd", f"-s 1920x1080 {H264} -b:v 3M", 30)
        return self.repeated(whole, seconds, camera * KEY_SECONDS % 30)

    def day_and_night(self) -> Path:
        """The same, with its second half in grey, as under infrared light."""
        night = f"hue=s=0:enable='gte(t,{FOOTAGE_SECONDS // 2})'"
        return self.encoded("day-and-night", f"-vf scale=640:480,{night} {H264} -b:v 700k")
