"""A real Home Assistant finds the entities and runs the blueprint. $HASS_PYTHON names a Python that
has it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif("HASS_PYTHON" not in os.environ, reason="HASS_PYTHON is not set")


@pytest.mark.parametrize("live", [True, False])
def test_entities_appear_and_the_blueprint_fires(serve, broker, visitors, tmp_path, live):
    daemon = serve(
        f"[camera porch]\n{visitors}[line door]\ncamera = porch\npoints = 0.5,0 0.5,1\n"
        f"[mqtt]\nhost = 127.0.0.1:{broker.port}\nlive_interval = {10 * live}\n"
    )
    script = Path(__file__).with_name("home_assistant.py")
    command = [os.environ["HASS_PYTHON"], script, tmp_path / "hass", str(broker.port)]
    seen = json.loads(subprocess.check_output(command, timeout=900))
    assert set(seen["entities"]) == {
        "binary_sensor.porch_person_occupancy",
        "binary_sensor.porch_stream",
        *["camera.porch_live"] * live,
        "image.porch_person_snapshot",
        "sensor.porch_door_person_in",
        "sensor.porch_door_person_out",
        "sensor.porch_person_count",
        "switch.porch_armed",
        "switch.porch_detect",
    }
    assert seen["pictures"] == ["ffd8ff"] * (1 + live)
    assert seen["notifications"] == [
        {
            "title": "porch",
            "message": "Someone is here",
            "data": {"image": "/api/image_proxy/image.porch_person_snapshot"},
        }
    ]
    assert not daemon.camera("porch")["armed"]
