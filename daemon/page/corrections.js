/* A camera's corrections. Pointing at one shows its place on the image. */

import { get, path, remove } from "./api.js";
import { button } from "./controls.js";
import { daemon, findCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { boxShape, toFractions } from "./shapes.js";
import { toast } from "./toast.js";
import { missedA, timeOf, notA } from "./format.js";

export function correctionList(view) {
    const { label } = findCamera(view.name);
    const titles = { false: notA(label), missed: missedA(label) };
    const heading = html("h2", { tabindex: -1 }, "Corrections");
    const list = html("div");
    const highlight = html("div.layer.highlight");
    view.boxes.after(highlight);

    async function undo({ id }) {
        await remove(path`cameras/${view.name}/corrections/${id}`);
        toast("The correction is removed.");
        heading.focus({ preventScroll: true });
        await refresher.now();
    }

    function item(correction) {
        const title = titles[correction.kind];
        const when = timeOf(correction.time);
        const show = () => fill(highlight,
            view.frame && boxShape(toFractions(correction.box, view.frame), title));
        const hide = () => fill(highlight);
        const removal = button("Remove", () => undo(correction), ".quiet.small");
        removal.setAttribute("aria-label", `Remove: ${title}, ${when}`);
        return html("li.row.heading",
            { onpointerenter: show, onfocusin: show, onpointerleave: hide, onfocusout: hide },
            html("div", html("div", title), html("div.hint", when)),
            daemon.canChange && removal);
    }

    function showAll({ corrections }) {
        fill(highlight);
        fill(list, corrections.length
            ? html("ul.ruled-list.corrections", corrections.map(item))
            : html("p.hint", `None yet. “${titles.missed}” and an event’s “${titles.false}” ` +
                "each add one."));
    }

    const load = () => get(path`cameras/${view.name}/corrections`);
    const refresher = autoRefresh(load, showAll, view.signal);
    return { element: html("section.panel", heading, list), refresh: refresher.now, undo };
}
