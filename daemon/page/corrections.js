/* A camera's corrections. Pointing at one shows its place on the picture. */

import { get, path, remove } from "./api.js";
import { button } from "./controls.js";
import { daemon, findCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { keepFresh } from "./auto_refresh.js";
import { boxShape, toShares } from "./shapes.js";
import { toast } from "./toast.js";
import { missedA, momentOf, notA } from "./format.js";

export function correctionList(stage) {
    const { label } = findCamera(stage.name);
    const titles = { false: notA(label), missed: missedA(label) };
    const heading = html("h2", { tabindex: -1 }, "Corrections");
    const list = html("div");
    const spotlight = html("div.layer.spotlight");
    stage.boxes.after(spotlight);

    async function takeBack({ id }) {
        await remove(path`cameras/${stage.name}/corrections/${id}`);
        toast("The correction is removed.");
        heading.focus({ preventScroll: true });
        await fresh.now();
    }

    function item(correction) {
        const title = titles[correction.kind];
        const when = momentOf(correction.time);
        const show = () => fill(spotlight,
            stage.frame && boxShape(toShares(correction.box, stage.frame), title));
        const hide = () => fill(spotlight);
        const removal = button("Remove", () => takeBack(correction), ".quiet.small");
        removal.setAttribute("aria-label", `Remove: ${title}, ${when}`);
        return html("li.row.heading",
            { onpointerenter: show, onfocusin: show, onpointerleave: hide, onfocusout: hide },
            html("div", html("div", title), html("div.hint", when)),
            daemon.canChange && removal);
    }

    function showAll({ corrections }) {
        fill(spotlight);
        fill(list, corrections.length
            ? html("ul.ruled-list.corrections", corrections.map(item))
            : html("p.hint", `None yet. “${titles.missed}” and an event’s “${titles.false}” ` +
                "each add one."));
    }

    const load = () => get(path`cameras/${stage.name}/corrections`);
    const fresh = keepFresh(load, showAll, stage.signal);
    return { element: html("section.panel", heading, list), refresh: fresh.now, takeBack };
}
