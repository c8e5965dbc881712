/* The event browser. */

import { get, remove, url } from "./api.js";
import { button, confirmed } from "./controls.js";
import { daemon, on } from "./state.js";
import { html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { EventList } from "./event_list.js";
import { Filters } from "./filters.js";
import { hourChart } from "./hour_chart.js";
import { toast } from "./toast.js";
import { count, dayAndHourOf, facts } from "./format.js";

const PAGE_SIZE = 24;

async function countOf(parameters) {
    const { counts } = await get("events/counts", parameters);
    return counts.reduce((sum, each) => sum + each.count, 0);
}

/* Those that are marked false are counted apart. */
async function describeMatches(parameters) {
    const [unmarked, marked] = await Promise.all(["0", "1"].map((mark) =>
        (parameters.false_positive || mark) === mark
            ? countOf({ ...parameters, false_positive: mark })
            : 0));
    return facts(parameters.false_positive !== "1" && count(unmarked, "matching event"),
        marked > 0 && `${marked.toLocaleString()} marked false`);
}

async function deletionOf(parameters) {
    const { camera, zone, since, until, label, min_confidence: least } = parameters;
    const scope = [
        camera ? `of ${camera}` : "of every camera",
        zone && `in ${zone}`,
        since && `from ${dayAndHourOf(since)}`,
        until && `until ${dayAndHourOf(until)}`,
        (label || least || parameters.false_positive) && "that pass the other filters",
    ].filter(Boolean).join(" ");
    return {
        question: `Delete ${count(await countOf(parameters), "event")}?`,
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
        this.deleteButton = button("Delete…", () => this.deleteAll(), ".danger");
        this.matches = html("p.hint.matches");
        this.clearButton = button("Clear filters", () => this.clear(), ".quiet");
        this.newer = button("Newer", () => this.turn(this.cursors.slice(0, -1)), ".repeats");
        this.older = button("Older", () => this.turn([...this.cursors, this.next]), ".repeats");
        this.pager = html("nav.row.centre.pager", { "aria-label": "Pages", hidden: true },
            this.newer, this.older);
        this.filters = new Filters(query, () => this.search());
        this.hours = hourChart(this.filters, signal);
        this.counter = autoRefresh(() => this.countMatches(),
            ({ text }) => setText(this.matches, text), signal);
        on("event", this.counter.soon, signal);
        this.list = new EventList({
            parameters: () => this.parameters(),
            isFiltered: () => this.filters.areSet(),
            shown: (page) => this.showPaging(page),
            changed: () => this.showFilters(),
        }, signal);
        this.showFilters();
    }

    parameters() {
        const cursor = this.cursors.slice(-1)[0];
        return { ...this.filters.parameters(), limit: PAGE_SIZE, cursor };
    }

    /* A period moves with the clock, and so does its export. */
    async countMatches() {
        const parameters = this.filters.parameters();
        this.exportLink.href = url("events.csv", parameters);
        return { text: this.filters.areSet() ? await describeMatches(parameters) : "" };
    }

    showPaging({ events, next }) {
        events.forEach((event) => this.filters.offerEvent(event));
        this.next = next;
        this.newer.disabled = !this.cursors.length;
        this.older.disabled = !next;
        this.pager.hidden = this.newer.disabled && this.older.disabled;
    }

    showFilters() {
        this.clearButton.hidden = this.deleteButton.disabled = !this.filters.areSet();
        this.deleteButton.title = this.deleteButton.disabled ? "Set a filter first" : "";
        this.counter.now();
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
        const filters = this.filters.parameters();
        if (this.filters.checkComplete() &&
            await confirmed(await deletionOf(filters), this.signal)) {
            const { deleted } = await remove("events", filters);
            toast(`Deleted ${count(deleted, "event")}.`);
            await this.search();
        }
    }
}

/* With an id, that event opens over the list. */
export function eventsView(query, id, signal) {
    const browser = new Browser(query, signal);
    if (id) {
        browser.filters.showAddress();
        browser.list.open(id);
    }
    return html("div.stack",
        html("div.row.heading", html("h1", "Events"),
            html("div.row", browser.clearButton, browser.exportLink,
                daemon.canChange && browser.deleteButton)),
        browser.filters.element,
        browser.hours.element,
        browser.matches,
        browser.list.element,
        browser.pager);
}
