/* Whether learning is working: how much of the teacher's work a camera's own cascades have taken
 * over, in words and as a chart, and the CPU that this has saved. */

import { barChart } from "./chart.js";
import { html } from "./dom.js";
import { count, facts, percent, secondOf, timeOf } from "./format.js";

const FEWEST_COLUMNS = 24; /* so that the first updates are not very wide */
const TICKS = 4;
const RECENT_UPDATES = 10;
const TITLE = "Percent of the teacher's work taken over, at each update";

/* The queries between each update and the one before, oldest first. The counts start again with
 * the camera. Updates with nothing to ask about are left out. */
function periodsOf(updates) {
    let before = { frames: 0, teacher_queries: 0, queries_spared: 0 };
    return updates.filter((update) => "queries_spared" in update).reverse().map((update) => {
        const start = update.frames < before.frames ? {} : before;
        before = update;
        const since = (key) => Math.max(0, update[key] - (start[key] ?? 0));
        const [asked, spared] = ["teacher_queries", "queries_spared"].map(since);
        return { time: update.time, asked, spared };
    }).filter(({ asked, spared }) => asked + spared > 0);
}

function shareOf(periods) {
    const sum = (key) => periods.reduce((total, period) => total + period[key], 0);
    return sum("spared") / Math.max(1, sum("spared") + sum("asked"));
}

function answer(camera, periods) {
    if (camera.teacher_queries === 0)
        return "No teacher has answered this camera, so there is no work to take over.";
    const share = shareOf(periods.slice(-RECENT_UPDATES));
    if (camera.queries_spared === 0 && share === 0)
        return "Not yet. The teacher does all the checking until this camera has seen enough.";
    const saved = camera.queries_spared * camera.cpu_seconds.teacher / camera.teacher_queries;
    return `Yes. This camera has lately done about ${percent(share)} of the teacher's work ` +
        `itself, and has saved about ${saved.toFixed(1)} seconds of CPU since it started.`;
}

function chart(periods) {
    const columns = Math.max(FEWEST_COLUMNS, periods.length);
    const element = barChart(TITLE, periods.map((period, index) => ({
        tone: "strong",
        value: Math.round(100 * shareOf([period])),
        title: facts(timeOf(period.time), percent(shareOf([period])),
            `${count(period.asked, "question")} asked`),
        tick: index % Math.ceil(columns / TICKS) === 0 && secondOf(period.time),
    })), 100);
    element.style.setProperty("--columns", columns);
    return element;
}

/* Takes the updates newest first. */
export function takeover(camera, updates) {
    const periods = periodsOf(updates);
    return [html("p", answer(camera, periods)),
        periods.length > 0 && [html("span.hint", TITLE), chart(periods)]].flat();
}
