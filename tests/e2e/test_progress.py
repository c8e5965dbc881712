"""Long commands show their progress on a terminal, and leave none of it behind or in a pipe."""

import os
import pty
import re
import subprocess
from contextlib import suppress
from random import Random

import pytest
from cameras import ffmpeg
from pictures import draw_clutter

ERASE = "\r\x1b[K"


def on_terminal(program, *arguments, term="xterm", **options):
    """All that the command writes to a terminal."""
    screen, terminal = pty.openpty()
    command = [program, *map(str, arguments)]
    environment = os.environ | {"TERM": term}
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment, **options):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with EIO
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("progress")
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x120:r=10:d=0.5", folder / "clip.mp4")
    draw_clutter(folder / "pictures", 4, Random(1))
    return folder


@pytest.mark.parametrize(
    "line, first",
    [
        ("detect clip.mp4 -o found", "  0%  frame 1"),
        ("detect pictures -o found", " 25%  frame 1"),
        ("follow clip.mp4 --box 9,9,40,40 -o found", "  0%  frame 1"),
        ("bench --frames 2", " 50%  frame 1"),
    ],
)
def test_shows_on_a_terminal_and_not_in_a_pipe(cli, egret, folder, line, first):
    shown = on_terminal(egret, *line.split(), cwd=folder)
    assert first in shown and re.search(r"\d:\d\d  \[=* *\]", shown)
    assert "\x1b" not in shown.rpartition(ERASE)[2]
    assert cli.run(*line.split(), cwd=folder).stderr == ""


@pytest.mark.parametrize("pipe", ["", "| cat"])
def test_stays_out_of_results_on_the_same_terminal(egret, folder, pipe):
    shown = on_terminal("sh", "-c", f'"$0" detect clip.mp4 {pipe}', egret, cwd=folder)
    assert shown.count('"frame"') == 5 and "\x1b" not in shown


def test_spares_a_terminal_that_cannot_redraw(egret, folder):
    assert on_terminal(egret, "detect", "clip.mp4", "-o", "found", term="dumb", cwd=folder) == ""


def test_gives_way_to_an_error(egret, folder):
    shown = on_terminal(egret, "train", "--data", "pictures", "-o", "model", cwd=folder)
    assert "reading the labels" in shown and f"{ERASE}Learning 'object'" in shown
    assert re.search(rf"(\n|{re.escape(ERASE)})egret: [^\x1b]*\n$", shown)
