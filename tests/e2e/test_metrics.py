"""The figures for Prometheus."""

import platform
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NAME = 'a "quoted" \\ Tür'
LABEL = r'camera="a \"quoted\" \\ Tür"'


@pytest.fixture(scope="session")
def promtool():
    """Unpacked, since Debian 12's package would start a server if it were installed."""
    release = platform.freedesktop_os_release().get("VERSION_ID")
    package = "prometheus" if release == "12" else "promtool"
    command = [ROOT / "scripts/unpack", package, "/usr/bin/promtool"]
    return subprocess.check_output(command, text=True).strip()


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
    figures = scrape()
    assert figures["egret_healthy"] == figures["egret_storage_healthy"] == 1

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
