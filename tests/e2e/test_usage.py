"""Help, and command lines that are wrong."""

import shlex

import pytest


@pytest.mark.parametrize(
    "command", ["serve", "check", "detect", "train", "eval", "follow", "model", "bench"]
)
def test_every_command_is_listed_and_has_help(cli, command):
    assert f"\n  {command} " in cli.output("--help")
    assert cli.output(command, "--help").startswith(f"Usage: egret {command}")


def test_help_shows_defaults_and_not_what_was_given(cli):
    assert "(default 50)" in cli.output("detect", "--min-height", 80, "-h")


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
