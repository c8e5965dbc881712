"""What every trial may ask for. scripts/try-cluster runs them; scripts/test does not."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("example_site", "machines")
from cameras import RtspCamera, ffmpeg  # noqa: E402
from example_site import Site  # noqa: E402
from machines import HUB, Machine, make_bridge, run  # noqa: E402
from receivers import Broker  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def bridge(tmp_path_factory):
    make_bridge(tmp_path_factory.mktemp("hub"))


@pytest.fixture(scope="session")
def image():
    return os.environ["EGRET_IMAGE"]


@pytest.fixture(scope="session")
def archive(image, tmp_path_factory):
    """The image as a file, for containerd to import."""
    path = tmp_path_factory.mktemp("image") / "egret.tar"
    run("buildah", "push", "--quiet", image, f"docker-archive:{path}:{image}")
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Twenty minutes of people walking."""
    folder = tmp_path_factory.mktemp("clip")
    footage = run(Path(__file__).parents[2] / "scripts/footage").strip()
    encoder = "-vf crop=512:256:192:128 -c:v libx264 -preset veryfast -bf 0 -g 20".split()
    ffmpeg("-t", 30, "-i", footage, *encoder, folder / "once.mp4")
    ffmpeg("-stream_loop", 40, "-i", folder / "once.mp4", "-c", "copy", folder / "often.mp4")
    return folder / "often.mp4"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def machine(stack, tmp_path):
    """Starts one with that name."""
    return lambda name: stack.enter_context(Machine(name, tmp_path))


@pytest.fixture
def site(stack, clip, tmp_path):
    camera = stack.enter_context(RtspCamera(clip, HUB))
    return Site(tmp_path, camera, Broker(tmp_path / "broker", stack, HUB))
