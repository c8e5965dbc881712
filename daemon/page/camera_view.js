/* One camera: its name, its state and its switches, over one of its tabs. */

import { path, queryString } from "./api.js";
import { emptyState } from "./controls.js";
import { findCamera, on } from "./state.js";
import { html } from "./dom.js";
import { settingsTab } from "./camera_settings.js";
import { countsTab } from "./counts_tab.js";
import { learningTab } from "./learning_tab.js";
import { liveTab } from "./live_tab.js";
import { errorLine, factsLine, stateBadge } from "./status.js";
import { cameraSwitch } from "./switches.js";
import { zonesTab } from "./zones_tab.js";

const TABS = [
    { id: "live", title: "Live", make: liveTab },
    { id: "zones", title: "Zones", make: zonesTab },
    { id: "counts", title: "Counts", make: countsTab },
    { id: "learning", title: "Learning", make: learningTab },
    { id: "settings", title: "Settings", make: settingsTab },
];

function tabLinks(name, current) {
    return html("nav.tabs.ruled", { "aria-label": "Camera" },
        TABS.map((tab) => html("a", {
            href: path`#/cameras/${name}/${tab.id}`,
            "aria-current": String(tab === current),
        }, tab.title)),
        html("a", { href: `#/events${queryString({ camera: name })}` }, "Events"));
}

function noSuchCamera(name) {
    return html("div.stack", html("h1", name),
        emptyState("There is no such camera",
            html("p", html("a", { href: "#/" }, "See all cameras"))));
}

export function cameraView(name, tabId, signal) {
    const exists = Boolean(findCamera(name));
    on("heartbeat", () => {
        if (Boolean(findCamera(name)) !== exists)
            dispatchEvent(new HashChangeEvent("hashchange"));
    }, signal);
    if (!exists)
        return noSuchCamera(name);

    const tab = TABS.find(({ id }) => id === tabId) || TABS[0];
    return html("div.stack",
        html("div.title",
            html("h1", name),
            html("div.row", stateBadge(name, signal), factsLine(name, signal)),
            html("div.row.switches",
                cameraSwitch(name, "armed", "Armed", signal),
                cameraSwitch(name, "detect", "Detect", signal))),
        errorLine(name, signal),
        tabLinks(name, tab),
        tab.make(name, signal));
}
