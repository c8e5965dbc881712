"""One real person, shown to the shipped model at every size and against every edge."""


import pytest
from cameras import ffmpeg

# The man who walks across the middle of the footage's first frame: left, top, width, height.
MAN = (254, 219, 34, 88)


@pytest.fixture(scope="module")
def first_frame(footage, tmp_path_factory):
    path = tmp_path_factory.mktemp("sizes") / "frame.png"
    ffmpeg("-i", footage, "-frames:v", "1", path)
    return path


def iou(a, b):
    across = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(across, 0) * max(down, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def expect_found(cli, source, folder, margins, height):
    """Crops to these margins around him (left, top, right, bottom), and makes him this tall."""
    left, top, right, bottom = margins
    x, y, w, h = MAN
    zoom = height / h
    crop = f"crop={left + w + right}:{top + h + bottom}:{x - left}:{y - top}"
    picture = folder / "crop.png"
    filters = f"{crop},scale=iw*{zoom}:ih*{zoom}"
    ffmpeg("-i", source, "-vf", filters, picture)

    rows = cli.output("detect", picture, "--format", "mot").splitlines()
    boxes = [[float(cell) for cell in row.split(",")[2:6]] for row in rows]
    expected = [left * zoom, top * zoom, w * zoom, height]
    assert len(boxes) == 1 and iou(boxes[0], expected) > 0.6, boxes


@pytest.mark.parametrize("height", [50, 70, 100, 190, 400])
def test_every_size(cli, first_frame, tmp_path, height):
    expect_found(cli, first_frame, tmp_path, (60, 40, 60, 40), height)


@pytest.mark.parametrize(
    "margins", [(0, 40, 90, 40), (90, 40, 0, 40), (60, 0, 60, 60), (60, 60, 60, 0), (60, 0, 60, 0)]
)
def test_against_the_edges(cli, first_frame, tmp_path, margins):
    expect_found(cli, first_frame, tmp_path, margins, 120)
