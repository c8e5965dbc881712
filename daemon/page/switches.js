/* A switch for one of a camera's fields that are true or false. */

import { path, send } from "./api.js";
import { action } from "./controls.js";
import { updateCamera, daemon, findCamera, watchCamera } from "./state.js";
import { html } from "./dom.js";

export function cameraSwitch(name, key, label, signal) {
    const toggle = async () => updateCamera(
        await send("PATCH", path`cameras/${name}`, { [key]: !findCamera(name)[key] }));
    const control = html("button.switch", {
        type: "button", role: "switch", disabled: !daemon.canChange, onclick: action(toggle),
    }, label);
    watchCamera(name, (camera) => control.setAttribute("aria-checked", camera[key]), signal);
    return control;
}
