"""What every end-to-end test may ask for."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("receivers", "rig")
from phone_services import services  # noqa: E402, F401
from receivers import broker, receiver, visitors  # noqa: E402, F401
from rig import serve  # noqa: E402, F401

ROOT = Path(__file__).resolve().parents[2]

# Most tests are not about the teacher, and run sooner without. Those that are name one.
os.environ["EGRET_TEACHER"] = "none"


@pytest.fixture(scope="session")
def egret():
    """The path of the program under test."""
    return ROOT / os.environ.get("EGRET", "build/egret")


@pytest.fixture(scope="session")
def footage():
    """The path of vtest.avi: 795 frames of 768x576 at 10 a second, with people in every one."""
    return Path(subprocess.check_output([ROOT / "scripts/footage"], text=True).strip())


@pytest.fixture(scope="session")
def data():
    """The folder of labelled stills and scenes, which is not part of the checkout."""
    folder = ROOT / os.environ.get("EGRET_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip(f"no labelled data in {folder}; set EGRET_DATA")
    return folder


class Cli:
    """Runs egret to its end, and holds it to the rules for exit codes and messages."""

    def __init__(self, program):
        self.program = program

    def run(self, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600} | options
        result = subprocess.run([self.program, *map(str, arguments)], encoding="utf-8", **options)
        assert result.returncode == status, result.stderr
        return result

    def output(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def error(self, *arguments, status=1, **options):
        """The one line that a failure prints."""
        result = self.run(*arguments, status=status, **options)
        assert not result.stdout
        assert result.stderr.startswith("egret: ") and result.stderr.count("\n") == 1, result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def cli(egret):
    return Cli(egret)
