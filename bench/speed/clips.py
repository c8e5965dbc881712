"""Clips and pictures that ffmpeg makes from the sample footage."""

import math
import subprocess
from pathlib import Path
from typing import NamedTuple

from learning.scenes import FFMPEG


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


VGA = Size(640, 480)
TO_VGA = f"scale={VGA}:flags=area"

# The median of frames two seconds apart has nobody in it. It is held, with a sensor's noise.
EMPTIED = (
    "select='not(mod(n,20))',tmedian=radius=15,trim=end_frame=1,loop=-1:1,setpts=N/10/TB,"
    "noise=alls=6:allf=t"
)


def convert(source: Path, target: Path, filters: str, frames: int = 0) -> Path:
    """The target's name gives its format; an .mp4 is H.264. Without `frames`, all of them."""
    target.parent.mkdir(parents=True, exist_ok=True)
    limit = ["-frames:v", str(frames)] if frames else []
    quality = {".mp4": ["-preset", "ultrafast"], ".jpg": ["-q:v", "3"]}.get(target.suffix, [])
    subprocess.run([*FFMPEG, "-i", source, "-vf", filters, *limit, *quality, target], check=True)
    return target


def resized(size: Size) -> str:
    """The filter that fills the size with one view, so that people grow with the picture."""
    return f"scale={size}:force_original_aspect_ratio=increase,crop={size.width}:{size.height}"


def tiled(size: Size) -> str:
    """The filter that fills it with copies of a 640x480 view, so that their number grows."""
    across, down = math.ceil(size.width / VGA.width), math.ceil(size.height / VGA.height)
    copies = f"split={across},hstack={across},split={down},vstack={down}"
    return f"{copies},crop={size.width}:{size.height}:0:0"
