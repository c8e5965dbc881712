"""Help, and command lines that are wrong."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

MANUAL = Path(__file__).resolve().parents[2] / "docs/egret.1"


@pytest.mark.parametrize(
    "command", ["serve", "check", "detect", "train", "eval", "follow", "model", "bench", "download"]
)
def test_every_command_has_help_with_examples_that_parse(cli, command):
    assert f"\n  {command} " in cli.output("--help")
    text = cli.output(command, "--help")
    assert text.startswith(f"Usage: egret {command}") and text == cli.output("help", command)
    assert max(map(len, text.splitlines())) <= 80

    examples = [shlex.split(line) for line in re.findall(r"(?m)^  (?:sudo )?egret (.*)", text)]
    assert command in [words[0] for words in examples]
    for words in examples:  # a fault in what comes before --help would be reported instead
        assert cli.output(*words, "--help").startswith("Usage:")


def test_help_shows_defaults_and_not_what_was_given(cli):
    assert "(default 50)" in cli.output("detect", "--min-height", 80, "-h")


def test_the_man_page_is_current_and_has_the_version(cli):
    assert MANUAL.read_text() == cli.output("--man"), "run: build/egret --man > docs/egret.1"
    version = cli.output("--version")
    assert re.fullmatch(r"egret \d+\.\d+\.\d+\n", version) and version.strip() in MANUAL.read_text()


def test_the_man_page_formats_without_a_warning():
    result = subprocess.run(["mandoc", "-Tlint", MANUAL], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("", "no command"),
        ("fly", "unknown command 'fly'"),
        ("detect", "needs INPUT"),
        ("detect ''", "an argument is empty"),
        ("detect a b", "unexpected argument 'b'"),
        ("detect a -- -b", "unexpected argument '-b'"),
        ("detect a --colour", "unknown option '--colour'"),
        ("detect a -o", "--output needs a value"),
        ("detect a --model=", "--model needs a value"),
        ("detect a --learn=yes", "--learn takes no value"),
        ("detect a --threshold 1.5", "from 0 to 1"),
        ("detect a --threshold 0,5", 'not "0,5"'),
        ("detect a --threshold nan", 'not "nan"'),
        ("detect a --min-height 50px", "whole number"),
        ("detect a --update-interval -1", "whole number from 0"),
        ("detect a --update-interval 99999999999", "whole number from 0"),
        ("detect a --scan some", "auto or full"),
        ("detect a --method magic", "scene or paper"),
        ("train -o model", "needs --data"),
        ("train --data a", "needs --output"),
        ("train --data a -o model b", "unexpected argument 'b'"),
        ("bench a b", "unexpected argument 'b'"),
        ("bench --fps 0", "from 0.01"),
        ("bench --frames 0", "whole number from 1"),
        ("eval a", "needs TRUTH DETECTIONS"),
        ("eval a b --first 5 --last 4", "--last 4 comes before --first 5"),
    ],
)
def test_wrong_usage_names_the_cause_and_exits_with_2(cli, line, cause):
    message = cli.error(*shlex.split(line), status=2)
    assert cause in message and "--help" in message
