/* The state of a camera's learner, and its controls. */

import { path, request, send } from "./api.js";
import { action, button, confirmed, field, problemLine } from "./controls.js";
import { updateCamera, daemon, findCamera, watchCamera } from "./state.js";
import { html, setText } from "./dom.js";
import { toast } from "./toast.js";
import { count } from "./format.js";

function learningState(camera) {
    if (camera.paused)
        return ["Learning is paused", "The model stays as it is, apart from your corrections."];
    if (camera.update_interval === 0)
        return ["Learning is off", "Its update interval is 0. It keeps what it has learned."];
    if (!camera.detect)
        return ["Learning is waiting", "It goes on when detection is switched on."];
    if (camera.state !== "online")
        return ["Learning is waiting", "It goes on when the camera sends pictures."];
    return ["Learning", `It tries an update every ${count(camera.update_interval, "frame")}, ` +
        "or when its turn comes, and keeps only those that pass its checks."];
}

function figure(caption, value) {
    return html("div", html("dt", caption), value);
}

/* The field follows the daemon, except while it holds something newly typed. */
function intervalForm(name, signal) {
    const input = html("input", { type: "number", min: 0, required: true });
    watchCamera(name, (camera) => (input.defaultValue = camera.update_interval), signal);
    const problem = problemLine();
    const form = html("form.stack.tight",
        { onsubmit: action(submit, problem.show), oninput: problem.clear },
        html("div.row.inline", field("Frames between updates", input), html("button", "Set")),
        problem.element);

    async function submit() {
        const patch = { update_interval: input.valueAsNumber };
        updateCamera(await send("PATCH", path`cameras/${name}`, patch));
        form.reset();
        problem.clear();
        toast("The interval holds until it is changed here or in the configuration file.");
    }

    return form;
}

/* Fetched first, so that an error is shown and not saved as a file. */
async function exportModel(name) {
    const response = await request("GET", path`cameras/${name}/learner/export`);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: `${name}.model` }).click();
    URL.revokeObjectURL(href);
}

function learnerButtons(name, signal) {
    const command = (verb) =>
        send("POST", path`cameras/${name}/learner/${verb}`).then(updateCamera);
    const ask = (verb, question) => async () => await confirmed(question, signal) && command(verb);
    const pause = button("", () => command(findCamera(name).paused ? "resume" : "pause"));
    watchCamera(name, (camera) => setText(pause, camera.paused ? "Resume" : "Pause"), signal);
    return [
        pause,
        button("Roll back", ask("rollback", {
            question: `Roll ${name} back?`,
            consequence: "An earlier model goes live, what was learned since is dropped, " +
                "and learning pauses.",
            verb: "Roll back",
        })),
        button("Reset", ask("reset", {
            question: `Reset ${name}?`,
            consequence: "It forgets all that it has learned, and this cannot be rolled back. " +
                "Your corrections and zones stay.",
            verb: "Reset",
        }), ".danger"),
    ];
}

export function learnerPanel(name, signal) {
    const [title, explanation] = [html("h2", { "aria-live": "polite" }), html("p.hint")];
    const [version, updates] = [html("dd"), html("dd")];
    watchCamera(name, (camera) => {
        const [state, meaning] = learningState(camera);
        setText(title, state);
        setText(explanation, meaning);
        setText(version, camera.model_version.toLocaleString());
        setText(updates, camera.updates.toLocaleString());
    }, signal);
    return html("section.panel", title, explanation,
        html("dl.figures", figure("Model version", version), figure("Updates", updates)),
        daemon.canChange && intervalForm(name, signal),
        html("div.pair",
            daemon.canChange && learnerButtons(name, signal),
            button("Export model", () => exportModel(name))));
}
