/* One page of events, to which new ones come as they happen. */

import { get } from "./api.js";
import { button, emptyState } from "./controls.js";
import { on } from "./state.js";
import { html } from "./dom.js";
import { EventCard } from "./event_card.js";
import { showEvent } from "./event_detail.js";
import { autoRefresh } from "./auto_refresh.js";
import { toastError } from "./toast.js";
import { count } from "./format.js";

const LONGEST_PAGE = 1000;

export class EventList {
    /* `parameters` gives those of the query, `isFiltered` whether they leave any event out, and
     * `shown` is called with each page, and `changed` after the user has changed an event. */
    constructor({ parameters, isFiltered = () => false, shown = () => {}, changed }, signal) {
        Object.assign(this, { parameters, isFiltered, shown, changed, signal });
        this.cards = new Map();
        this.asked = true; /* the user is waiting for the next answer */
        this.list = html("ul.cards", { tabindex: -1, "aria-label": "Events" });
        this.advice = html("p");
        this.empty = emptyState("No events", this.advice);
        this.arrivals = button("", () => this.showArrivals(), ".primary.small");
        this.empty.hidden = this.arrivals.hidden = true;
        this.element = html("div.events",
            html("div.arrivals", { role: "status" }, this.arrivals), this.list, this.empty);
        this.refresher = autoRefresh(() => this.load(), (page) => this.take(page), signal);
        on("event", this.refresher.soon, signal);
    }

    /* While cards are held, new events push theirs off the page, and they are read apart. */
    async load() {
        const page = await get("events", this.parameters());
        const starts = [...this.cards.values()]
            .filter(({ event }) => !page.events.some(({ id }) => id === event.id))
            .map(({ event }) => Date.parse(event.start));
        if (!starts.length || !this.mustHold())
            return { ...page, offPage: [] };
        const { events } = await get("events", {
            camera: this.parameters().camera,
            since: new Date(Math.min(...starts)).toISOString(),
            until: new Date(Math.max(...starts) + 1).toISOString(),
            limit: LONGEST_PAGE,
        });
        return { ...page, offPage: events };
    }

    noteChange() {
        if (this.changed)
            this.changed();
        return this.refresher.now();
    }

    /* For after the user's own change. */
    refresh() {
        this.asked = true;
        return this.refresher.now();
    }

    async open(id) {
        const deleted = await showEvent(id, this.signal).catch(toastError);
        this.asked = this.asked || deleted;
        await this.noteChange();
        if (deleted)
            this.focus();
    }

    focus() {
        this.list.focus({ preventScroll: true });
    }

    /* Cards must not shift under a pointer or a focus that is about to mark one of them. Nothing
     * tells when a finger is about to. */
    mustHold() {
        return !this.asked && this.cards.size > 0 && (
            matchMedia("(pointer: coarse)").matches || this.list.matches(":hover") ||
            this.list.querySelector(":focus-visible") || document.querySelector("dialog[open]"));
    }

    take(page) {
        const arrived = page.events.filter(({ id }) => !this.cards.has(id)).length;
        const held = arrived > 0 && this.mustHold();
        this.page = page;
        this.asked = false;
        this.arrivals.hidden = !held;
        this.arrivals.textContent = `Show ${count(arrived, "new event")}`;
        [...page.events, ...page.offPage].filter(({ id }) => this.cards.has(id))
            .forEach((event) => this.cardOf(event));
        if (!held)
            this.arrange(page);
    }

    showArrivals() {
        this.asked = true;
        this.take(this.page);
        this.focus();
        this.element.scrollIntoView({ block: "nearest" });
    }

    cardOf(event) {
        const card = this.cards.get(event.id) ||
            new EventCard((id) => this.open(id), () => this.noteChange());
        card.show(event);
        return card;
    }

    /* Cards that stay are not moved, so they keep their images and the focus. */
    arrange(page) {
        const cards = new Map(page.events.map((event) => [event.id, this.cardOf(event)]));
        for (const [id, { element }] of this.cards) {
            if (!cards.has(id))
                element.remove();
        }
        [...cards.values()].forEach(({ element }, index) => {
            if (this.list.children[index] !== element)
                this.list.insertBefore(element, this.list.children[index] || null);
        });
        this.cards = cards;
        this.empty.hidden = cards.size > 0;
        this.advice.textContent =
            this.isFiltered() ? "None matches these filters." : "They appear here as they happen.";
        this.shown(page);
    }
}
