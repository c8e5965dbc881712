/* The settings of a camera that is added or changed, beside a test picture. */

import { path, request, send } from "./api.js";
import { action, button, field, problemLine, refusedKey } from "./controls.js";
import { html, setText } from "./dom.js";
import { onvifFinder } from "./onvif_finder.js";
import { setAspect } from "./shapes.js";

const PLAIN = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/* The daemon does not tell these, so an empty field keeps what it has. */
const UNTOLD = ["source", "record_source", "password"];

function makeControls(stored) {
    const input = (key, attributes) => html("input",
        { ...PLAIN, value: UNTOLD.includes(key) ? "" : stored[key], ...attributes });
    const address = (key, example) => input(key,
        { inputmode: "url", placeholder: stored[key] ? `Unchanged: ${stored[key]}/…` : example });
    return {
        source: address("source", "rtsp://192.168.1.20/stream"),
        record_source: address("record_source", "The same stream"),
        user: input("user"),
        password: input("password", {
            type: "password", autocomplete: "new-password",
            placeholder: stored.has_password && "Unchanged",
        }),
        name: input("name", { required: true, placeholder: "porch" }),
        labels: input("labels", { placeholder: "person" }),
        rotate: html("select", ["0", "90", "180", "270"].map((value) =>
            html("option", { value, selected: value === stored.rotate }, `${value}°`))),
        tls_fingerprint: input("tls_fingerprint"),
    };
}

function changesIn(controls, stored) {
    const changes = {};
    for (const [key, control] of Object.entries(controls)) {
        const value = key === "password" ? control.value : control.value.trim();
        if (value || !UNTOLD.includes(key) || control.dataset.cleared)
            changes[key] = value || null;
    }
    if (!changes.user && !changes.password && stored.user)
        changes.password = null;
    if (changes.user === stored.user)
        delete changes.user; /* so that one in a pasted address takes its place */
    return changes;
}

function testPicture() {
    const canvas = html("canvas", { role: "img", "aria-label": "Test picture" });
    const notice = html("div.notice", { role: "status" }, "The test picture shows here");
    const size = html("p.hint", { role: "status" });
    const stage = html("div.stage", html("div.picture", canvas, notice));
    return {
        element: html("div.stack.tight", stage, size),
        clear: (text) => {
            canvas.hidden = true;
            setText(notice, text);
            setText(size, "");
        },
        show: (bitmap) => {
            const { width, height } = bitmap;
            Object.assign(canvas, { width, height, hidden: false });
            canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
            setAspect(stage, { width, height });
            setText(notice, "");
            setText(size, `The camera answers, at ${width}×${height}.`);
            size.scrollIntoView({ block: "nearest" });
        },
    };
}

/* `stored` is the camera's settings, or {} for a new one. `saved` is given the camera's status. */
export function cameraForm(stored, { saved, more }) {
    const controls = makeControls(stored);
    const picture = testPicture();
    const problem = problemLine();
    const rare = html("details", html("summary", "More settings"),
        html("div.stack.tight",
            html("div.pair", field("Labels", controls.labels), field("Rotate", controls.rotate)),
            field("Stream to record", controls.record_source),
            stored.record_source && html("div", button("Record the same stream", () => {
                controls.record_source.dataset.cleared = true;
                controls.record_source.value = "";
                controls.record_source.placeholder = "The same stream";
            }, ".small")),
            field("Certificate fingerprint", controls.tls_fingerprint)));

    function refuse(error) {
        const key = refusedKey(error);
        problem.show(error);
        rare.open = rare.open || rare.contains(controls[key] || null) ||
            error.message.includes("fingerprint");
        if (controls[key])
            controls[key].focus();
    }

    async function test() {
        problem.clear();
        picture.clear("Connecting…");
        try {
            const body = changesIn(controls, stored);
            delete body.name;
            const response = await request("POST", "test-picture",
                { parameters: { camera: stored.name }, body });
            picture.show(await createImageBitmap(await response.blob()));
        } catch (error) {
            picture.clear("No picture");
            refuse(error);
        }
    }

    async function save() {
        problem.clear();
        const changes = changesIn(controls, stored);
        saved(await (stored.name
            ? send("PATCH", path`cameras/${stored.name}/settings`, changes)
            : send("POST", "cameras", changes)));
    }

    const testButton = button("Test", test);
    return html("div.camera-form",
        html("form.panel", { onsubmit: action(save, refuse) },
            field("Address", controls.source),
            html("div.pair", field("User", controls.user), field("Password", controls.password)),
            onvifFinder(controls, () => testButton.click()),
            field("Name", controls.name),
            rare,
            problem.element,
            html("div.row.heading", html("div", more),
                html("div.row", testButton, html("button.primary", "Save")))),
        picture.element);
}
