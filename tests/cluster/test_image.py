"""The image by itself, with its own command."""

import subprocess

from machines import fetch, wait_for
from podman import prepare_podman


def test_the_image_serves_as_a_user_and_reports_its_health(machine, image):
    host = machine("host")
    podman = prepare_podman(host)

    def is_healthy():
        return subprocess.run(host.inside(*podman, "healthcheck", "run", "egret")).returncode == 0

    confined = ["--read-only", "--cap-drop=all", "--pull=never"]
    confined += ["--publish=8470:8470", "--volume=egret:/var/lib/egret"]
    host.run(*podman, "run", "--detach", "--name=egret", *confined, image)
    wait_for(is_healthy)
    assert host.run(*podman, "top", "egret", "huser").split() == ["HUSER", "847"]

    token = host.run(*podman, "exec", "egret", "cat", "/var/lib/egret/token").strip()
    api = f"http://{host.address}:8470/api/v1"
    assert fetch(f"{api}/cameras", token) == {"cameras": []}
    assert fetch(f"{api}/teacher", token)["state"] == "working"

    host.run(*podman, "kill", "--signal=STOP", "egret")
    assert not is_healthy()
    host.run(*podman, "kill", "--signal=CONT", "egret")
    host.run(*podman, "stop", "egret")
    assert host.run(*podman, "wait", "egret") == "0\n"
