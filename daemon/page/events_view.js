/* The event browser. */

import { get, remove, url } from "./api.js";
import { button, confirmed } from "./controls.js";
import { daemon } from "./state.js";
import { html } from "./dom.js";
import { EventList } from "./event_list.js";
import { Filters } from "./filters.js";
import { hourChart } from "./hour_chart.js";
import { toast } from "./toast.js";
import { count, dayAndHourOf } from "./format.js";

const PAGE_SIZE = 24;

/* The daemon deletes by camera and time only; with another filter set, more would go than is
 * shown. */
async function deletionOf(filters) {
    const { camera, since, until, ...others } = filters;
    if (Object.keys(others).length || !(camera || since || until))
        throw new Error("To delete events, filter by camera or time, and by nothing else");
    const scope = [
        camera ? `of ${camera}` : "of every camera",
        since && `from ${dayAndHourOf(since)}`,
        until && `until ${dayAndHourOf(until)}`,
    ].filter(Boolean).join(" ");
    const { counts } = await get("events/counts", filters);
    const total = counts.reduce((sum, each) => sum + each.count, 0);
    return {
        question: `Delete ${count(total, "event")}?`,
        consequence: `All events ${scope} go, with their pictures. This cannot be undone.`,
        verb: "Delete",
    };
}

class Browser {
    constructor(query, signal) {
        this.signal = signal;
        this.cursors = []; /* that led to this page */
        this.next = null;
        this.exportLink = html("a.button", { download: "events.csv" }, "Export CSV");
        this.clearButton = button("Clear filters", () => this.clear(), ".quiet");
        this.newer = button("Newer", () => this.turn(this.cursors.slice(0, -1)));
        this.older = button("Older", () => this.turn([...this.cursors, this.next]));
        this.pager = html("nav.row.centre.pager", { "aria-label": "Pages", hidden: true },
            this.newer, this.older);
        this.filters = new Filters(query, () => this.search());
        this.hours = hourChart(this.filters, signal);
        this.list = new EventList({
            parameters: () => this.parameters(),
            isFiltered: () => this.filters.areSet(),
            shown: (page) => this.showPaging(page),
        }, signal);
        this.showFilters();
    }

    parameters() {
        return { ...this.filters.read(), limit: PAGE_SIZE, cursor: this.cursors.slice(-1)[0] };
    }

    showPaging({ events, next }) {
        events.forEach((event) => this.filters.offerEvent(event));
        this.next = next;
        this.newer.disabled = !this.cursors.length;
        this.older.disabled = !next;
        this.pager.hidden = this.newer.disabled && this.older.disabled;
    }

    showFilters() {
        this.exportLink.href = url("events.csv", this.filters.read());
        this.clearButton.hidden = !this.filters.areSet();
        this.hours.refresh();
    }

    search() {
        this.cursors = [];
        this.showFilters();
        return this.list.refresh();
    }

    clear() {
        this.filters.set({});
        this.list.focus();
    }

    async turn(cursors) {
        this.cursors = cursors;
        await this.list.refresh();
        this.list.focus();
        this.list.element.scrollIntoView();
    }

    async deleteAll() {
        const filters = this.filters.readStrictly();
        if (await confirmed(await deletionOf(filters), this.signal)) {
            const { deleted } = await remove("events", filters);
            toast(`Deleted ${count(deleted, "event")}.`);
            await this.search();
        }
    }
}

/* With an id, that event opens over the list. */
export function eventsView(query, id, signal) {
    const browser = new Browser(query, signal);
    if (id)
        browser.list.open(id);
    return html("div.stack",
        html("div.row.heading", html("h1", "Events"),
            html("div.row", browser.clearButton, browser.exportLink,
                daemon.canChange && button("Delete…", () => browser.deleteAll(), ".danger"))),
        browser.filters.element,
        browser.hours.element,
        browser.list.element,
        browser.pager);
}
