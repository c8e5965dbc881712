/* A camera's updates: what came of each in plain words. */

import { html } from "./dom.js";
import { timeOf } from "./format.js";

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
    student: "what the teacher sees",
    static: "what never moves",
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

function row(update) {
    const { tone, words } = describe(update);
    return html("tr",
        html("td.hint", timeOf(update.time)),
        html("td", html("span.keyed", html(`span.swatch.${tone}`), words)),
        html("td", update.samples.toLocaleString()),
        html("td", update.model_version));
}

/* Takes them newest first. */
export function updateTable(updates) {
    const headings = ["Time", "Outcome", "Examples", "Model"];
    if (!updates.length)
        return html("p.hint", "There has been no update yet.");
    return html("table",
        html("thead", html("tr", headings.map((text) => html("th", { scope: "col" }, text)))),
        html("tbody", updates.map(row)));
}
