/* Which cameras are armed, and where alerts go. */

import { get, path, remove, send } from "./api.js";
import { button, confirmed, emptyState } from "./controls.js";
import { updateCamera, daemon, on } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { cameraSwitch } from "./switches.js";
import { facts } from "./format.js";
import { toastError } from "./toast.js";
import { webhookForm } from "./webhook_form.js";

/* Shows what `look` gives now, and again after a heartbeat at which it differs. */
function follow(look, make, signal) {
    const element = html("div.stack");
    let lifetime = new AbortController();
    let shown;

    async function update() {
        const seen = await look();
        if (JSON.stringify(seen) === shown || signal.aborted)
            return;
        shown = JSON.stringify(seen);
        lifetime.abort();
        lifetime = new AbortController();
        fill(element, make(seen, lifetime.signal));
    }

    signal.addEventListener("abort", () => lifetime.abort());
    on("heartbeat", () => update().catch(() => {}), signal); /* the banner tells of an outage */
    update().catch(toastError);
    return element;
}

async function armAll(armed) {
    for (const { name } of daemon.cameras)
        updateCamera(await send("PATCH", path`cameras/${name}`, { armed }));
}

function armingPanel(names, signal) {
    return html("section.panel",
        html("h2", "Armed cameras"),
        html("p.hint", "A camera that is not armed sends no alerts. It still records events."),
        names.map((name) => html("div.row", cameraSwitch(name, "armed", name, signal))),
        daemon.canChange && names.length > 1 && html("div.pair",
            button("Arm all", () => armAll(true)), button("Disarm all", () => armAll(false))));
}

function outcomeOf({ delivered, status, answer }) {
    const said = status ? `It answered ${status}${answer && ": "}${answer}` : answer;
    return `${delivered ? "Delivered" : "Not delivered"}. ${said}`;
}

async function removeReceiver({ name }, signal) {
    const question = {
        question: `Remove ${name}?`, consequence: "Its address is forgotten.", verb: "Remove",
    };
    if (await confirmed(question, signal))
        await remove(path`webhooks/${name}`);
}

function receiverPanel(webhook, signal) {
    const outcome = html("p.answer", { role: "status" });

    async function test() {
        setText(outcome, "Sending…");
        const result = await send("POST", path`webhooks/${webhook.name}/test`).catch((error) => (
            { answer: error.message }));
        outcome.classList.toggle("problem", !result.delivered);
        setText(outcome, outcomeOf(result));
    }

    return html("section.panel",
        html("div.row.heading", html("h2", webhook.name),
            daemon.canChange && html("div.row",
                !webhook.read_only &&
                    button("Remove", () => removeReceiver(webhook, signal), ".quiet"),
                button("Send a test", test))),
        html("p", `${webhook.format} to ${webhook.url}`),
        html("p.hint", facts(
            webhook.camera ? `Cameras: ${webhook.camera}` : "Every camera",
            webhook.zone && `Zones: ${webhook.zone}`,
            webhook.label && `Labels: ${webhook.label}`,
            webhook.hours && `Hours: ${webhook.hours}`,
            webhook.days && `Days: ${webhook.days}`,
            webhook.cooldown > 0 && `Cooldown: ${webhook.cooldown} s`,
            webhook.faults && "Faults too")),
        outcome);
}

function receiverList({ webhooks }, signal) {
    return webhooks.length
        ? webhooks.map((webhook) => receiverPanel(webhook, signal))
        : emptyState("Alerts go nowhere yet");
}

export function alertsView(signal) {
    return html("div.stack",
        html("div.row.heading", html("h1", "Alerts")),
        html("div.split.alerts",
            html("div.stack", follow(() => get("webhooks"), receiverList, signal),
                daemon.canChange && webhookForm()),
            follow(() => daemon.cameras.map(({ name }) => name), armingPanel, signal)));
}
