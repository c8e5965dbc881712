/* Adding a camera, and changing or removing one that was added. */

import { get, path, remove } from "./api.js";
import { cameraForm } from "./camera_form.js";
import { button, confirmed, emptyState } from "./controls.js";
import { daemon, replaceCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { toast, toastError } from "./toast.js";

function openCamera(oldName, status) {
    location.hash = path`#/cameras/${status.name}`;
    replaceCamera(oldName, status);
}

function needsFullToken() {
    return emptyState("Read only", html("p", "Log in with the full token to change cameras."));
}

export function addCameraView() {
    const saved = (status) => {
        openCamera(status.name, status);
        toast(`${status.name} is added.`,
            { label: "Set up alerts", run: () => (location.hash = "#/alerts") });
    };
    return html("div.stack", html("h1", "Add a camera"),
        daemon.canChange ? cameraForm({}, { saved }) : needsFullToken());
}

async function removeCamera(name, signal) {
    const question = {
        question: `Remove ${name}?`,
        consequence: "Its address and login are forgotten. Its events and counts are kept.",
        verb: "Remove",
    };
    if (!await confirmed(question, signal))
        return;
    await remove(path`cameras/${name}`);
    location.hash = "#/";
    replaceCamera(name, null);
    toast(`${name} is removed.`);
}

function contentsFor(stored, signal) {
    if (stored.read_only) {
        return emptyState("Read-only, from the configuration file",
            html("p", `Its source is ${stored.source}.`),
            html("p", "Change it in the file, or on the command line if it was given there."));
    }
    const saved = (status) => {
        openCamera(stored.name, status);
        toast(status.name === stored.name
            ? "The settings are saved."
            : `It is renamed. Earlier events and counts keep the name ${stored.name}.`);
    };
    const more = button("Remove", () => removeCamera(stored.name, signal), ".danger");
    return cameraForm(stored, { saved, more });
}

export function settingsTab(name, signal) {
    if (!daemon.canChange)
        return needsFullToken();
    const element = html("div");
    get(path`cameras/${name}/settings`)
        .then((stored) => fill(element, contentsFor(stored, signal)), toastError);
    return element;
}
