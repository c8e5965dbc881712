/* Links to an event's picture and video, for someone who has no token. */

import { path, send } from "./api.js";
import { field, openDialog } from "./controls.js";
import { html } from "./dom.js";
import { timeOf } from "./format.js";

/* The clipboard is closed to a page on plain HTTP, so the link is selected for copying. */
function linkField(label, value) {
    return value &&
        field(label, html("input", { readonly: true, value, onfocus: (e) => e.target.select() }));
}

export async function showLinks(id, signal) {
    const links = await send("POST", path`events/${id}/links`);
    await openDialog(html("dialog.question", { "aria-label": "Share" },
        html("form.stack", { method: "dialog" },
            html("h2", "Share"),
            html("p", `Anyone with a link can open it until ${timeOf(links.expires)}.`),
            linkField("Picture", links.snapshot_url),
            linkField("Video", links.clip_url),
            html("div.row.end", html("button", "Done")))), signal);
}
