/* Adds a receiver of alerts, which the next heartbeat then brings. */

import { send } from "./api.js";
import { action, field, problemLine, refusedKey } from "./controls.js";
import { html, setText } from "./dom.js";

const FORMATS = {
    ntfy: {
        title: "ntfy",
        example: "https://ntfy.sh/A-LONG-SECRET-TOPIC",
        hint: "Install the ntfy app, and subscribe to a topic that nobody could guess: " +
            "whoever knows it sees your pictures.",
    },
    telegram: {
        title: "Telegram",
        example: "https://api.telegram.org/botTOKEN",
        hint: "Make a bot with BotFather, and give the ID of its chat with you.",
    },
    slack: { title: "Slack", hint: "The address of an incoming webhook." },
    discord: { title: "Discord", hint: "The address of a channel's webhook." },
    json: { title: "JSON", hint: "Each event's start and end are posted to it." },
};

/* By the API's keys. One that is left empty takes its default. */
const OPTIONAL = {
    camera: { label: "Cameras", placeholder: "porch, shop" },
    hours: { label: "Hours", placeholder: "22:00-06:30" },
    days: { label: "Days", placeholder: "mon-fri, sun" },
    label: { label: "Labels", placeholder: "person, car" },
    zone: { label: "Zones", placeholder: "steps, gate" },
    cooldown: { label: "Cooldown, seconds", inputmode: "decimal" },
    header: { label: "Header", placeholder: "Authorization: Bearer …" },
};

export function webhookForm() {
    const input = (attributes) => html("input",
        { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
    const format = html("select", { onchange: explain },
        Object.entries(FORMATS).map(([value, { title }]) => html("option", { value }, title)));
    const name = input({ required: true, value: "phone" });
    const url = input({ required: true, inputmode: "url" });
    const chat = input();
    const chatField = field("Chat", chat);
    const optional = Object.entries(OPTIONAL).map(([key, { label, ...attributes }]) => (
        { key, label, control: input(attributes) }));
    const hint = html("p.hint");
    const problem = problemLine();

    function explain() {
        url.placeholder = FORMATS[format.value].example || "https://…";
        chatField.hidden = format.value !== "telegram";
        setText(hint, FORMATS[format.value].hint);
    }

    async function add() {
        problem.clear();
        await send("POST", "webhooks", {
            name: name.value, format: format.value, url: url.value.trim(),
            chat: chatField.hidden ? null : chat.value.trim(),
            ...Object.fromEntries(
                optional.map(({ key, control }) => [key, control.value.trim() || null])),
        });
        [name, url, chat, ...optional.map(({ control }) => control)]
            .forEach((control) => (control.value = ""));
    }

    function refuse(error) {
        problem.show(error);
        const refused = optional.find(({ key }) => key === refusedKey(error));
        if (refused) {
            refused.control.closest("details").open = true;
            refused.control.focus();
        }
    }

    explain();
    return html("form.panel", { onsubmit: action(add, refuse) },
        html("h2", "Add a receiver"),
        html("div.pair", field("Service", format), field("Name", name)),
        hint,
        field("Address", url),
        chatField,
        html("details", html("summary", "More settings"),
            html("div.stack.tight",
                html("p.hint", "Left empty, it alerts always, of every camera, label and zone."),
                html("div.pair", optional.map(({ label, control }) => field(label, control))))),
        problem.element,
        html("div.row.end", html("button.primary", "Add")));
}
