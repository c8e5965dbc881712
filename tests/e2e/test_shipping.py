"""`make install`, the systemd unit's sandbox, and deploy/. `.ci/run deb` checks the package."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Cli
from networks import network

UNIT = ROOT / "systemd/egret.service"

pytestmark = pytest.mark.unsanitized


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def unit_values(key):
    return re.findall(rf"^{key}=(.*)", UNIT.read_text(), re.M)


@functools.cache
def calls_in(name):
    if not name.startswith("@"):
        return {name}
    listing = run("systemd-analyze", "syscall-filter", name)
    return set().union(*map(calls_in, re.findall(r"^ +([@\w-]+)$", listing, re.M)))


def allowed_calls():
    allowed = set()
    for line in unit_values("SystemCallFilter"):
        named = set().union(*map(calls_in, line.lstrip("~").split()))
        allowed = allowed - named if line.startswith("~") else allowed | named
    return allowed


def test_an_installed_copy_finds_its_model_and_can_be_removed(egret, footage, tmp_path):
    def make(goal):
        places = [f"BUILD={program.parent}", f"DESTDIR={stage}", "PREFIX=/opt/birds"]
        run("make", "-C", ROOT, f"--old-file={program}", goal, *places)

    program, stage = Path(os.path.relpath(egret, ROOT)), tmp_path / "a stage"
    make("install")
    installed = Cli(stage / "opt/birds/bin/egret")
    assert '"person"' in installed.output("detect", footage, "--fps", 0.1, cwd=tmp_path)
    teacher = stage / "opt/birds/share/egret/models/teacher.onnx"
    assert not installed.run("detect", footage, "--fps", 0.1, "--teacher", teacher).stderr
    assert (stage / "opt/birds/share/doc/egret/openvino/LICENSE").exists()
    unit = (stage / "opt/birds/lib/systemd/system/egret.service").read_text()
    assert 'ExecStart="/opt/birds/bin/egret" serve' in unit and "/usr/bin" not in unit

    make("uninstall")
    assert not [path for path in stage.rglob("*") if "egret" in path.name or path.is_file()]


def test_the_changelogs_begin_with_this_version(cli):
    version = cli.output("--version").split()[1]
    assert (ROOT / "debian/changelog").read_text().startswith(f"egret ({version}) ")
    assert re.search(r"^## (\d.*)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1] == version


def test_the_example_site_is_valid_and_names_this_version(cli, tmp_path):
    site = shutil.copytree(ROOT / "deploy/site", tmp_path / "site")
    for secret in "token", "read-token", "broker-password", "north-password", "south-password":
        (site / secret).write_text(f"the-{secret}\n")
    report = cli.output("check", "--config", site / "site.conf")
    assert "north" in report and "south" in report
    version = cli.output("--version").split()[1]
    assert f"newTag: {version}}}" in (ROOT / "deploy/kustomization.yaml").read_text()


def test_the_unit_is_exposed_at_most_2_5_of_10():
    run("systemd-analyze", "security", "--offline=true", "--threshold=25", UNIT)


def test_the_unit_allows_every_call_that_the_daemon_makes(serve, footage, tmp_path):
    """From a first start, in which GStreamer scans its plugins."""
    trace = tmp_path / "trace"
    daemon = serve(
        f"[teacher]\nmodel = {network(tmp_path / 'net.onnx')}\n"
        f"[camera a]\nsource = {footage}\nloop = true\nmin_height = 70\nupdate_interval = 5\n",
        under=["strace", "--daemonize", "--follow-forks", "--output", trace],
        GST_REGISTRY=str(tmp_path / "registry"),
    )
    daemon.wait_for_camera("a", lambda camera: camera["model_version"] > 1)
    daemon.api("reload", "POST")
    daemon.stop()
    daemon.wait_for(lambda: re.search(rf"^{daemon.process.pid} +\+\+\+", trace.read_text(), re.M))

    made = set(re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.M))
    made.discard("fchown")  # SQLite's, and only as root
    assert "sched_setattr" in made and not made - allowed_calls()
    families = set(re.findall(r" socket(?:pair)?\((\w+)", trace.read_text()))
    assert families <= set(unit_values("RestrictAddressFamilies")[0].split())
