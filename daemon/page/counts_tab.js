/* The crossings of a camera's lines, in each hour of one day. */

import { get, path, url } from "./api.js";
import { autoRefresh } from "./auto_refresh.js";
import { barChart } from "./chart.js";
import { arrow, emptyState } from "./controls.js";
import { daemon, findCamera, on } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { capital, dateOf, facts, hourOf } from "./format.js";

const HOUR_MS = 3600000;
const HOURS_A_TICK = 6;
const DIRECTIONS = [{ key: "in", tone: "strong" }, { key: "out", tone: "faint" }];

/* A day may have 23 or 25 hours. */
function midnight(daysAgo) {
    const now = new Date();
    return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
}

function byHour(key, rows, { start, hours }) {
    const values = new Array(hours).fill(0);
    for (const row of rows)
        values[Math.floor((Date.parse(row.hour) - start) / HOUR_MS)] += row[key];
    return values;
}

function directionChart({ key, tone, values }, top, { start, hours }) {
    const bars = values.map((value, index) => {
        const hour = hourOf(start + index * HOUR_MS);
        const tick = index % HOURS_A_TICK === 0 && index + 1 < hours && hour;
        return { value, tone, tick, title: facts(hour, `${value} ${key}`) };
    });
    return html("div",
        html("dl.figures", html("div",
            html("dt.hint", capital(key)),
            html(`dd.${key}`, values.reduce((a, b) => a + b).toLocaleString()))),
        barChart(`Crossings ${key} in each hour`, bars, top));
}

function linePanel(line, day) {
    const rows = day.crossings.filter((row) => row.line === line);
    const directions = DIRECTIONS.map((each) => ({ ...each, values: byHour(each.key, rows, day) }));
    const top = Math.max(...directions.flatMap(({ values }) => values));
    return html("section.panel.counts", html("h2", line),
        html("div.tiles", directions.map((direction) => directionChart(direction, top, day))));
}

function howToCount(name) {
    return emptyState("No lines yet",
        html("p", "A line counts who crosses it, in each direction."),
        daemon.canChange &&
            html("a.button", { href: path`#/cameras/${name}/zones` }, "Draw a line"));
}

export function countsTab(name, signal) {
    const { labels } = findCamera(name);
    const title = html("h2");
    const panels = html("div.stack");
    const label = html("select", { "aria-label": "Label", onchange: () => refresher.now() },
        labels.map((value) => html("option", { value }, capital(value))));
    const later = arrow("→", "Later", () => step(-1));
    let daysAgo = 0;

    function step(days) {
        daysAgo = Math.max(0, daysAgo + days);
        return refresher.now();
    }

    async function load() {
        const [since, until] = [midnight(daysAgo), midnight(daysAgo - 1)];
        const [{ zones }, answer] = await Promise.all([
            get(path`cameras/${name}/zones`),
            get("crossings", {
                camera: name, label: label.value,
                since: since.toISOString(), until: until.toISOString(),
            }),
        ]);
        const crossings = answer.crossings.filter(({ hour }) => new Date(hour) >= since);
        const drawn = zones.filter(({ kind }) => kind === "line").map((zone) => zone.name);
        const lines = [...new Set([...drawn, ...crossings.map((row) => row.line)])];
        return { lines, crossings, start: +since, hours: Math.ceil((until - since) / HOUR_MS) };
    }

    function show(day) {
        setText(title, daysAgo ? dateOf(day.start) : "Today");
        later.disabled = !daysAgo;
        panels.style.setProperty("--columns", day.hours);
        fill(panels,
            day.lines.length ? day.lines.map((line) => linePanel(line, day)) : howToCount(name));
    }

    const refresher = autoRefresh(load, show, signal);
    on("event", refresher.soon, signal);
    return html("div.stack",
        html("div.row.heading",
            html("div.row.tight", arrow("←", "Earlier", () => step(1)), title, later),
            html("div.row.inline", labels.length > 1 && label,
                html("a.button", { href: url("crossings.csv", { camera: name }) }, "Export CSV"))),
        panels);
}
