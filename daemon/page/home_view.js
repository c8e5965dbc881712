/* Every camera live, beside the latest events. */

import { path } from "./api.js";
import { emptyState } from "./controls.js";
import { daemon, on } from "./state.js";
import { fill, html } from "./dom.js";
import { EventList } from "./event_list.js";
import { LiveView } from "./live_view.js";
import { errorLine, factsLine, stateBadge } from "./status.js";

const LATEST_EVENTS = 5;

function tile(name, signal) {
    return html("article.tile",
        html("div.screen", new LiveView(name, signal).withZones().element),
        html("div.caption",
            html("h2", html("a.cover", { href: path`#/cameras/${name}` }, name)),
            factsLine(name, signal),
            stateBadge(name, signal),
            errorLine(name, signal)));
}

function howToAdd() {
    return emptyState("No cameras yet",
        html("p", "Paste a camera's address, or let egret search the network for one."),
        daemon.canChange && html("a.button.primary", { href: "#/add" }, "Add your first camera"));
}

/* The tiles are made anew when a reload changes which cameras there are. */
function cameraGrid(signal) {
    const grid = html("div.tiles");
    let lifetime = new AbortController();
    let shown;

    function update() {
        const names = daemon.cameras.map((camera) => camera.name);
        if (JSON.stringify(names) === shown)
            return;
        shown = JSON.stringify(names);
        lifetime.abort();
        lifetime = new AbortController();
        fill(grid, names.length ? names.map((name) => tile(name, lifetime.signal)) : howToAdd());
    }

    signal.addEventListener("abort", () => lifetime.abort());
    on("heartbeat", update, signal);
    update();
    return grid;
}

export function homeView(signal) {
    const latest = new EventList({ parameters: () => ({ limit: LATEST_EVENTS }) }, signal);
    return html("div.split",
        html("section.stack",
            html("div.row.heading", html("h1", "Cameras"),
                daemon.canChange && html("a.button", { href: "#/add" }, "Add camera")),
            cameraGrid(signal)),
        html("section.stack",
            html("div.row.heading", html("h2", "Latest events"),
                html("a", { href: "#/events" }, "See all")),
            latest.element));
}
