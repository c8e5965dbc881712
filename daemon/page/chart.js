/* A bar chart. */

import { html } from "./dom.js";

/* The least of 2, 4, 6, 8, 10, 20 and so on that holds the value, so its half is a whole number. */
function ceilingOf(value) {
    const unit = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value)) - 1);
    return Math.max(1, Math.ceil(value / unit)) * unit;
}

/* A bar is { value, title, tone, tick }, and with `choose` it is a button. The tone is a class, and
 * the tick is written under it. The scale reaches `top` at least. */
export function barChart(label, bars, top = 1) {
    const ceiling = ceilingOf(Math.max(1, top, ...bars.map(({ value }) => value)));

    function column({ value, title, tone, tick, choose }) {
        const bar = html(`span.bar.${tone}`);
        bar.style.height = value ? `max(2px, ${100 * value / ceiling}%)` : "0";
        const contents = [bar, tick && html("span.tick", tick)];
        const named = { title, "aria-label": title };
        return choose
            ? html("button.column", { ...named, type: "button", onclick: choose }, contents)
            : html("div.column", { ...named, role: "img" }, contents);
    }

    return html("div.chart", { role: "group", "aria-label": label },
        html("div.scale", { "aria-hidden": "true" },
            [ceiling, ceiling / 2, 0].map((value) => html("span", value.toLocaleString()))),
        html("div.columns", bars.map(column)));
}
