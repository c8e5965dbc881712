"""The figures for Prometheus."""

import os
import subprocess
from pathlib import Path

import pytest

NAME = 'a "quoted" \\ Tür'
LABEL = r'camera="a \"quoted\" \\ Tür"'


@pytest.fixture(scope="session")
def promtool(tmp_path_factory):
    """Unpacked from Debian's package, which would start a server if it were installed."""
    path = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "egret/promtool"
    if not path.exists():
        scratch = tmp_path_factory.mktemp("prometheus")
        subprocess.run(["apt-get", "download", "-qq", "prometheus"], cwd=scratch, check=True)
        subprocess.run(["dpkg-deb", "-x", *scratch.glob("*.deb"), scratch], check=True)
        subprocess.run(["install", "-D", scratch / "usr/bin/promtool", path], check=True)
    return path


def samples(text):
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {series: float(value) for series, value in pairs}


def test_metrics_pass_promtool_and_follow_the_cameras(serve, footage, promtool):
    daemon = serve()

    def scrape():
        answer = daemon.raw("GET", "/metrics")
        assert answer.headers.get_content_type() == "text/plain"
        subprocess.run([promtool, "check", "metrics"], input=answer.body, check=True)
        return samples(answer.body.decode())

    assert daemon.raw("GET", "/metrics", {}).status == 401
    assert scrape()["egret_healthy"] == 1

    camera = f"source = {footage}\nmin_height = 70\nupdate_interval = 0\n"
    daemon.reload(f"[camera {NAME}]\n{camera}[camera other]\n{camera}fps = 1\n")
    events = f"egret_events_total{{{LABEL}}}"
    daemon.wait_for(lambda: samples(daemon.raw("GET", "/metrics").body.decode())[events])
    figures = scrape()
    assert 0 < figures[f"egret_frames_total{{{LABEL}}}"] <= daemon.camera(NAME)["frames"]
    assert figures[f'egret_camera_state{{{LABEL},state="online"}}'] == 1
    assert figures[f'egret_cpu_seconds_total{{{LABEL},stage="analysis"}}'] > 0
    assert figures[f"egret_latency_p99_seconds{{{LABEL}}}"] > 0
    assert figures['egret_model_version{camera="other"}'] == 1

    daemon.reload("")
    assert not any("camera" in series for series in scrape())
