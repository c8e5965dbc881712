/* Events in each hour of one day. Choosing an hour filters by it. */

import { get } from "./api.js";
import { barChart } from "./chart.js";
import { arrow } from "./controls.js";
import { on } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { count, dayAndHourOf, facts, hourOf } from "./format.js";

const HOUR_MS = 3600000;
const HOURS = 24;
const HOURS_A_TICK = 6;

const iso = (time) => new Date(time).toISOString();
const endOfHour = (time) => Math.ceil(time / HOUR_MS) * HOUR_MS;

export function hourChart(filters, signal) {
    const title = html("h2");
    const chart = html("div");
    const earlier = arrow("←", "Earlier", () => step(-1));
    const later = arrow("→", "Later", () => step(1));
    let end = null; /* of the day that is shown; null follows the clock */

    function showDayEnding(time) {
        end = time < Date.now() ? endOfHour(time) : null;
        return refresher.now();
    }

    function step(days) {
        return showDayEnding((end || endOfHour(Date.now())) + days * HOURS * HOUR_MS);
    }

    async function load() {
        const stop = end || endOfHour(Date.now());
        const start = stop - HOURS * HOUR_MS;
        const parameters = {
            false_positive: 0, ...filters.parameters(),
            since: iso(start), until: iso(stop), under_way: null,
        };
        const totals = new Array(HOURS).fill(0);
        for (const each of (await get("events/counts", parameters)).counts)
            totals[Math.floor((Date.parse(each.hour) - start) / HOUR_MS)] += each.count;
        return { start, stop, totals };
    }

    function bar(value, hour, index) {
        const { since, until } = filters.parameters();
        const outside = Date.parse(since) >= hour + HOUR_MS || Date.parse(until) <= hour;
        return {
            value,
            title: facts(dayAndHourOf(hour), count(value, "event")),
            tone: outside ? "faint" : "strong",
            tick: index % HOURS_A_TICK === 0 && hourOf(hour),
            choose: value > 0 && (() => filters.set(
                { ...filters.read(), last: "", since: iso(hour), until: iso(hour + HOUR_MS) })),
        };
    }

    function show({ start, stop, totals }) {
        const columns = () => [...chart.querySelectorAll(".column")];
        const focused = columns().indexOf(document.activeElement);
        const sum = count(totals.reduce((a, b) => a + b), "event");
        setText(title, `${sum} in the ${end ? `day to ${dayAndHourOf(stop)}` : "last 24 hours"}`);
        later.disabled = !end;
        fill(chart, barChart("Events in each hour",
            totals.map((value, index) => bar(value, start + index * HOUR_MS, index))));
        if (focused >= 0)
            columns()[focused].focus({ preventScroll: true });
    }

    const refresher = autoRefresh(load, show, signal);
    on("event", refresher.soon, signal);
    return {
        element: html("section.panel",
            html("div.row.heading.tight", title, html("div.row.tight", earlier, later)), chart),

        /* Turns to the day of the filter's end, unless that is in sight. */
        refresh: () => {
            const until = Date.parse(filters.read().until);
            const behind = (end || endOfHour(Date.now())) - until;
            return behind < 0 || behind >= HOURS * HOUR_MS ? showDayEnding(until) : refresher.now();
        },
    };
}
