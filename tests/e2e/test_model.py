"""egret model, and where the shipped model is found."""

import shutil
from pathlib import Path

import pytest

SHIPPED = Path(__file__).resolve().parents[2] / "models/person"


def flip(contents, at):
    return contents[:at] + bytes([contents[at] ^ 0x10]) + contents[at + 1 :]


def test_describes_the_shipped_model(cli):
    assert "person" in cli.output("model", SHIPPED.name, cwd=SHIPPED.parent)


@pytest.mark.parametrize(
    "spoil, cause",
    [
        pytest.param(lambda good: b"", "not an egret model", id="empty"),
        pytest.param(lambda good: b"<xml>" * 100, "not an egret model", id="foreign"),
        pytest.param(lambda good: flip(good, 8), "format", id="later format"),
        pytest.param(lambda good: good[: len(good) // 2], "damaged", id="cut short"),
        pytest.param(lambda good: flip(good, len(good) // 2), "damaged", id="one bit wrong"),
    ],
)
def test_a_bad_file_is_refused(cli, tmp_path, spoil, cause):
    (tmp_path / "bad.model").write_bytes(spoil(SHIPPED.read_bytes()))
    message = cli.error("model", "bad.model", cwd=tmp_path)
    assert "bad.model" in message and cause in message


def test_a_missing_file_is_named(cli, tmp_path):
    assert "nowhere" in cli.error("model", tmp_path / "nowhere")


def test_an_installed_program_finds_the_model_under_its_prefix(cli, egret, tmp_path):
    prefix = tmp_path / "opt/egret"
    model = prefix / "share/egret/models/person"
    model.parent.mkdir(parents=True)
    (prefix / "bin").mkdir()
    installed = shutil.copy(egret, prefix / "bin")

    assert str(model) in cli.error("detect", "absent.png", executable=installed)
    shutil.copy(SHIPPED, model)
    assert "absent.png" in cli.error("detect", "absent.png", executable=installed)
