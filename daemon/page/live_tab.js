/* A camera's picture at full size, and the corrections made to it. */

import { correctionList } from "./corrections.js";
import { daemon } from "./state.js";
import { html } from "./dom.js";
import { missedPanel } from "./missed.js";
import { Stage } from "./live_view.js";

export function liveTab(name, signal) {
    const stage = new Stage(name, signal).withZones();
    const corrections = correctionList(stage);
    return html("div.split",
        stage.element,
        html("div.stack",
            daemon.canChange && missedPanel(stage, corrections),
            corrections.element));
}
