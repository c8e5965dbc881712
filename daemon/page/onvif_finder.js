/* Fills in a camera's address by ONVIF. Nothing is searched or asked before a button is pressed. */

import { send } from "./api.js";
import { button } from "./controls.js";
import { fill, html, setText } from "./dom.js";
import { facts, sentence } from "./format.js";

const NONE_FOUND = "No camera answered. Switch ONVIF on in the camera's own settings, or type " +
    "its host as the address and press Find streams.";

function choice(title, detail, choose) {
    return html("li", button(html("span", html("span.name", title), html("span.hint", detail)),
        choose, ".summary"));
}

/* `controls` are the form's. `chosen` is called once a stream's address is in it. */
export function onvifFinder({ source, user, password, name }, chosen) {
    const status = html("p.hint", { role: "status" });
    const choices = html("ul.ruled-list.zones");

    /* Gives nothing after a failure. */
    function ask(doing, route, body) {
        fill(choices);
        status.className = "hint";
        setText(status, doing);
        return send("POST", route, body).catch((error) => {
            status.className = "problem";
            setText(status, sentence(error.message));
        });
    }

    function streamChoice(stream) {
        const detail = facts(`${stream.width}×${stream.height}`, stream.encoding);
        return choice(stream.name, detail, () => {
            source.value = stream.source;
            chosen();
        });
    }

    /* A stream's address stands for its host. */
    async function findStreams() {
        const address = source.value.trim().replace(/^rtsps?:\/\/(?:.*@)?(\[.*?]|[^:/]*).*/i, "$1");
        const login = user.value ? { user: user.value.trim(), password: password.value } : {};
        const answer = await ask("Asking the camera…", "onvif/streams", { address, ...login });
        if (!answer)
            return;
        setText(status, "Choose a stream. One of 360 to 720 lines is enough, and costs least.");
        fill(choices, answer.streams.map(streamChoice));
    }

    function deviceChoice(device) {
        const { host } = new URL(device.address);
        return choice(device.name || host, facts(device.hardware, host), () => {
            source.value = device.address;
            name.value = name.value || device.name;
            fill(choices);
            setText(status, "Type the camera's user and password, and press Find streams.");
            user.focus();
        });
    }

    async function discover() {
        const answer = await ask("Searching…", "onvif/discover");
        if (!answer)
            return;
        setText(status, answer.devices.length ? "Choose a camera." : NONE_FOUND);
        fill(choices, answer.devices.map(deviceChoice));
    }

    setText(status, "ONVIF cameras can tell their address.");
    return [
        html("div.pair",
            button("Find cameras", discover), button("Find streams", findStreams)),
        status,
        choices,
    ];
}
