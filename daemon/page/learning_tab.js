/* What a camera has learned: whether that helps, its perspective, and its updates. */

import { get, path } from "./api.js";
import { findCamera, watchCamera } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { perspectiveShapes } from "./perspective.js";
import { LiveView } from "./live_view.js";
import { learnerPanel } from "./learner_controls.js";
import { takeover } from "./takeover.js";
import { updateTable } from "./updates.js";

const KNOWN = "Dots are where it has seen walkers. Poles are how tall it expects one to be " +
    "there, and it doubts a find of another size.";
const UNKNOWN = "Not known yet. It needs to see walkers in several parts of the picture.";

export function learningTab(name, signal) {
    const view = new LiveView(name, signal);
    const caption = html("p.hint");
    const chart = html("div.stack.tight");
    const table = html("div.scroller", { tabindex: 0, role: "region", "aria-label": "Updates" });
    view.boxes.hidden = true;

    async function load() {
        const camera = findCamera(name);
        return { ...await get(path`cameras/${name}/learner`), camera };
    }

    const refresher = autoRefresh(load, ({ updates, perspective, camera }) => {
        fill(view.drawing, perspective && perspectiveShapes(perspective, camera.height));
        setText(caption, perspective ? KNOWN : UNKNOWN);
        fill(chart, takeover(camera, updates));
        fill(table, updateTable(updates));
    }, signal);
    watchCamera(name, refresher.soon, signal);

    return [
        html("section.panel", html("h2", "Is it working?"), chart),
        html("div.split",
            view.element,
            html("div.stack",
                learnerPanel(name, signal),
                html("section.panel", html("h2", "Perspective"), caption))),
        html("section.panel", html("h2", "Updates"), table),
    ];
}
