/* A camera's updates: a chart of them over time, and what came of each in plain words. */

import { barChart } from "./chart.js";
import { html } from "./dom.js";
import { count, facts, timeOf, secondOf } from "./format.js";

const FEWEST_COLUMNS = 24; /* so that the first updates are not very wide */
const TICKS = 4;

const TONES = { strong: "Changed the model", faint: "Left it as it was", warm: "Your change" };

const OUTCOMES = {
    kept: ["strong", "Learned"],
    no_samples: ["faint", "Nothing new to learn from"],
    unchanged: ["faint", "Nothing changed"],
    cancelled: ["faint", "Stopped before it finished"],
    lost_recall: ["faint", "Not used: it would have missed more"],
    unproven: ["faint", "Not used: too few examples to test it on"],
    no_better: ["faint", "Not used: no better than the model in use"],
    rolled_back: ["warm", "Rolled back to an earlier model"],
    reset: ["warm", "Forgot all that it had learned"],
    corrected: ["warm", "Took in a change to its corrections"],
};

const PARTS = {
    cascade: "how things look here",
    blocks: "their outlines",
    motion: "how they move",
    perspective: "how tall they are",
};

function describe({ outcome, parts }) {
    const [tone, words] = OUTCOMES[outcome];
    const learned = Object.keys(PARTS).filter((part) => parts[part] === "kept");
    const what = new Intl.ListFormat("en").format(learned.map((part) => PARTS[part]));
    return { tone, words: outcome === "kept" ? `${words} ${what}` : words };
}

function chart(updates) {
    const columns = Math.max(FEWEST_COLUMNS, updates.length);
    const bars = [...updates].reverse().map((update, index) => {
        const { tone, words } = describe(update);
        return {
            tone,
            value: update.samples,
            title: facts(timeOf(update.time), words, count(update.samples, "example")),
            tick: index % Math.ceil(columns / TICKS) === 0 && secondOf(update.time),
        };
    });
    const element = barChart("Examples in each update", bars);
    element.style.setProperty("--columns", columns);
    return element;
}

function legend() {
    return html("div.row.hint", Object.entries(TONES).map(([tone, meaning]) =>
        html("span.keyed", html(`span.swatch.${tone}`), meaning)));
}

function row(update) {
    const { tone, words } = describe(update);
    return html("tr",
        html("td.hint", timeOf(update.time)),
        html("td", html("span.keyed", html(`span.swatch.${tone}`), words)),
        html("td", update.samples.toLocaleString()),
        html("td", update.model_version));
}

/* Both take them newest first. */
export function updateChart(updates) {
    if (!updates.length)
        return html("p.hint", "There has been no update since the camera started.");
    return [html("div.row.heading", html("span.hint", "Examples in each update"), legend()),
        chart(updates)];
}

export function updateTable(updates) {
    const headings = ["Time", "Outcome", "Examples", "Model"];
    return updates.length > 0 && html("table",
        html("thead", html("tr", headings.map((text) => html("th", { scope: "col" }, text)))),
        html("tbody", updates.map(row)));
}
