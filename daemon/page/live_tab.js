/* A camera's image at full size, and the corrections made to it. */

import { correctionList } from "./corrections.js";
import { daemon } from "./state.js";
import { html } from "./dom.js";
import { missedPanel } from "./missed_panel.js";
import { LiveView } from "./live_view.js";

export function liveTab(name, signal) {
    const view = new LiveView(name, signal).withZones();
    const corrections = correctionList(view);
    return html("div.split",
        view.element,
        html("div.stack",
            daemon.canChange && missedPanel(view, corrections),
            corrections.element));
}
