"""home_assistant.py FOLDER PORT: runs Home Assistant against the broker at that port, with an
automation from the blueprint. Someone arrives while the camera is armed, and again while it is not.
Prints what was seen as JSON."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.setup import async_setup_component

BLUEPRINT = Path(__file__).resolve().parents[2] / "config/home-assistant-blueprint.yaml"
OCCUPANCY = "binary_sensor.porch_person_occupancy"
INPUTS = {
    "occupancy": OCCUPANCY,
    "armed": "switch.porch_armed",
    "snapshot": "image.porch_person_snapshot",
    "notify": "notify.phone",
    "cooldown": 0,
}


async def start(folder, port):
    (folder / "blueprints/automation").mkdir(parents=True)
    shutil.copy(BLUEPRINT, folder / "blueprints/automation/egret.yaml")
    (folder / "configuration.yaml").touch()
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    config = {
        "http": {"server_host": "127.0.0.1"},
        "automation": {"use_blueprint": {"path": "egret.yaml", "input": INPUTS}},
    }
    for name in "homeassistant", "http", "automation", "camera":
        assert await async_setup_component(hass, name, config)
    await hass.async_start()
    flows = hass.config_entries.flow
    flow = await flows.async_init("mqtt", context={"source": "user"})
    no_tls = {"set_ca_cert": "off", "set_client_cert": False}
    answers = {"broker": "127.0.0.1", "port": port, "other_settings": no_tls}
    flow = await flows.async_configure(flow["flow_id"], answers)
    assert flow["type"] == "create_entry", flow
    return hass


async def wait_for(hass, entity, state):
    while not hass.states.is_state(entity, state):
        await asyncio.sleep(0.1)


async def switch(hass, entity, state):
    await hass.services.async_call("switch", f"turn_{state}", {"entity_id": entity}, blocking=True)
    await wait_for(hass, entity, state)


async def arrive(hass, armed):
    await switch(hass, "switch.porch_detect", "off")
    await wait_for(hass, OCCUPANCY, "off")
    await switch(hass, "switch.porch_armed", armed)
    await switch(hass, "switch.porch_detect", "on")
    await wait_for(hass, OCCUPANCY, "on")
    await hass.async_block_till_done()


async def main(folder, port):
    hass = await start(Path(folder), int(port))
    await wait_for(hass, "switch.porch_detect", "on")
    await wait_for(hass, "switch.porch_armed", "on")
    await arrive(hass, "off")
    notifications = []
    hass.services.async_register("notify", "phone", lambda call: notifications.append(call.data))
    await arrive(hass, "on")
    await arrive(hass, "off")
    pictures = [await camera.async_camera_image() for camera in hass.data["camera"].entities]
    pictures += [await image.async_image() for image in hass.data["image"].entities]
    seen = {
        "entities": [name for name in hass.states.async_entity_ids() if ".porch_" in name],
        "notifications": notifications,
        "pictures": [picture[:3].hex() for picture in pictures],
    }
    print(json.dumps(seen))
    await hass.async_stop()


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 600))
