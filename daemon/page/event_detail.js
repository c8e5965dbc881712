/* One event in a dialog: its clip, its snapshot with box and path, and what can be done with it. */

import { giveAddress } from "./address.js";
import { get, path, remove } from "./api.js";
import { clipPlayer, getClip } from "./clip_player.js";
import { button, confirmed, openDialog } from "./controls.js";
import { daemon } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { lengthOf, imageUrl, feedbackButton } from "./event_card.js";
import { showLinks } from "./event_links.js";
import { autoRefresh } from "./auto_refresh.js";
import { boxShape, lineShape, place, setAspect, toFractions } from "./shapes.js";
import { capital, timeOf, notA, percent } from "./format.js";

/* Where the feet went, as zones see it, with a dot at the start. */
function trail(event) {
    const feet = event.path.map(({ box }) => {
        const { x, y, w, h } = toFractions(box, event);
        return [x + w / 2, y + h];
    });
    return feet.length > 0 && [
        lineShape("polyline.trail", feet),
        place(html("span.trail-start"), { x: feet[0][0], y: feet[0][1] }),
    ];
}

function snapshot(event) {
    return event.snapshot
        ? html("img", { src: imageUrl(event, "snapshot.jpg"), alt: "The event’s snapshot" })
        : html("p.absent", "No picture was kept");
}

function figures(event) {
    return Object.entries({
        Camera: event.camera,
        Began: timeOf(event.start),
        Length: capital(lengthOf(event)),
        Confidence: percent(event.confidence),
        Zones: event.zones.join(", ") || "None",
    }).map(([term, value]) => html("div", html("dt", term), html("dd", value)));
}

const DELETION = {
    question: "Delete this event?",
    consequence: "Its picture, its clip and its path go with it. This cannot be undone.",
    verb: "Delete",
};

/* Settles once the dialog has closed, with whether the event was deleted. */
export async function showEvent(id, signal) {
    const route = path`events/${id}`;
    const first = await get(route);
    if (signal.aborted)
        return false;
    const lifetime = new AbortController();
    const title = html("h2", { id: "event-title" });
    const picture = html("div.picture");
    const player = clipPlayer(lifetime.signal);
    const list = html("dl.figures.plain");
    const feedback = feedbackButton(() => refresher.now());

    function show(event) {
        setText(title, event.false_positive ? notA(event.label) : capital(event.label));
        setAspect(dialog, event);
        fill(picture, snapshot(event), trail(event), boxShape(toFractions(event.box, event)));
        fill(list, figures(event));
        feedback.show(event);
        player.showEvent(event);
    }

    async function destroy() {
        if (await confirmed(DELETION, lifetime.signal)) {
            await remove(route);
            dialog.close("deleted");
        }
    }

    const dialog = html("dialog.detail", { "aria-labelledby": title.id }, html("div.stack",
        html("div.row.heading", title, button("Close", () => dialog.close(), ".quiet")),
        html("div.stage", picture, player.picture),
        player.controls,
        list,
        daemon.canChange &&
            html("div.row.heading", feedback.element, html("div.row",
                button("Share", () => showLinks(id, lifetime.signal)),
                button("Delete", destroy, ".danger")))));
    show(first);
    const refresher = autoRefresh(() => get(route), show, lifetime.signal);
    autoRefresh(async () => ({ clip: await getClip(id) }), player.showClip, lifetime.signal);
    giveAddress(dialog, `#/${route}`, signal);
    const ending = await openDialog(dialog, signal);
    lifetime.abort();
    return ending === "deleted";
}
