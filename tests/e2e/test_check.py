"""egret check, and the files that describe the settings."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "config/egret.conf"
CAMERA = "[camera a]\nsource = rtsp://127.0.0.1:1/\n"


@pytest.fixture
def config(tmp_path):
    return tmp_path / "egret.conf"


def test_says_what_it_understood_and_starts_nothing(cli, config, footage, tmp_path):
    config.write_text(
        "[storage]\ndir = state\n"
        "[camera porch]\nsource = rtsp://ann:secret@127.0.0.1:1/live\nmethod = paper\n"
        f"[camera yard]\nsource = {footage}\nfps = 2.5\n"
    )
    summary, porch, yard = cli.output("check", "--config", config).splitlines()
    assert summary == "ok: 2 cameras, listening on 127.0.0.1:8470"
    assert porch.startswith("porch: source rtsp://127.0.0.1:1, ") and "method paper" in porch
    assert "fps 2.5" in yard
    assert list(tmp_path.iterdir()) == [config]


def test_shows_zones_the_broker_and_webhooks_without_secrets(cli, config):
    config.write_text(
        CAMERA + "[zone steps]\ncamera = a\npoints = 0,0 1,0 1,0.5\ndwell = 2\n"
        "[mqtt]\nhost = mqtts://ann:secret@localhost\n"
        "[webhook phone]\nurl = https://ann:secret@localhost/secret?secret\n"
        "header = X-Key: secret\nzone = steps\nsend = new\n"
    )
    assert cli.output("check", "--config", config).splitlines()[2:] == [
        "zone steps: camera a, points 0,0 1,0 1,0.5, dwell 2",
        "mqtt: host localhost, port 8883, TLS, login, prefix egret/ID, discovery homeassistant",
        "webhook phone: url https://localhost, header, camera any, zone steps, retries 5, send new",
    ]


@pytest.mark.parametrize(
    "text, complaint",
    [
        (CAMERA + "fsp = 5", r":3: fsp: unknown key; \[camera\] takes source, "),
        (CAMERA + "model = absent", r":3: model: .*absent: No such file"),
        (CAMERA + "model = egret.conf", r":3: model: .*egret.conf: "),
        (CAMERA + "min_height = 8", r":3: min_height: .*too small"),
        ("[camera a]\nsource = absent.mp4", r":2: source: .*absent.mp4: No such file"),
        ("[camera a]\nsource = egret.conf", r":2: source: .*egret.conf: not a video"),
        ("[mqtt]\nhost = b\nca_file = absent", r":3: ca_file: .*absent.*No such file"),
        ("[mqtt]\nhost = b\nca_file = egret.conf", r":3: ca_file: .*no certificate in PEM"),
        ("[http]\ntoken_file = absent", r":2: token_file: .*absent.*No such file"),
    ],
)
def test_names_the_file_line_and_key(cli, config, text, complaint):
    config.write_text(text)
    assert re.search(re.escape(str(config)) + complaint, cli.error("check", "--config", config))


def test_refuses_a_file_that_it_cannot_read(cli, config):
    assert "No such file" in cli.error("check", "--config", config)
    assert "not a configuration file" in cli.error("check", "--config", config.parent)
    config.write_text(CAMERA, encoding="utf-16")
    assert "save it as UTF-8" in cli.error("check", "--config", config)


@pytest.mark.parametrize(
    "saved, complaint",
    [("word".encode("utf-16-le"), "not UTF-8"), (b'"word" \r\n', "without quotes")],
)
def test_never_misreads_a_token_file(cli, config, saved, complaint):
    config.write_text("[http]\ntoken_file = key")
    config.with_name("key").write_bytes(saved)
    assert complaint in cli.error("check", "--config", config)


def test_the_example_is_valid_and_shows_the_real_defaults(cli, config):
    assert cli.output("check", "--config", EXAMPLE).startswith("ok: 0 cameras")

    no_default = r"\w*_file|tls_|model|prefix|include|group|format|chat|label |hours|days|cooldown"
    config.write_text(re.sub(rf"(?m)^; (\[|(?!{no_default})\w+ = )", r"\1", EXAMPLE.read_text()))
    with_examples = cli.output("check", "--config", config)
    required = r"\[.*|(source|camera|zone|points|host|user|url|header) = .*"
    config.write_text(
        "\n".join(line[0] for line in re.findall(rf"(?m)^(?:; )?({required})", EXAMPLE.read_text()))
    )
    assert cli.output("check", "--config", config) == with_examples


def test_the_example_and_the_manual_have_just_the_settings_that_there_are(cli, config):
    def offered(text, words):
        config.write_text(text)
        return cli.error("check", "--config", config).split(words)[1].strip().split(", ")

    example = re.split(r"(?m)^(?:; )?(?=\[)", EXAMPLE.read_text())
    manual = re.split(r"(?m)^#+ ", (ROOT / "docs/configuration.md").read_text())
    for heading in set(offered("[unheard_of]", "; use ")) - {"[defaults]", "[group NAME]"}:
        keys = sorted(offered(f"{heading}\nunheard_of = 1", " takes "))
        [shown] = [part for part in example if part.startswith(heading.split()[0])]
        [described] = [part for part in manual if part.startswith(f"`{heading}`")]
        assert sorted(re.findall(r"(?m)^; (\w+) = ", shown)) == keys
        assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", described)) == keys
