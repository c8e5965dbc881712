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

export class EventList {
    /* `parameters` gives those of the query, `isFiltered` whether they leave any event out, and
     * `shown` is called with each page. */
    constructor({ parameters, isFiltered = () => false, shown = () => {} }, signal) {
        Object.assign(this, { isFiltered, shown, signal });
        this.cards = new Map();
        this.asked = true; /* the user is waiting for the next answer */
        this.list = html("ul.cards", { tabindex: -1, "aria-label": "Events" });
        this.advice = html("p");
        this.empty = emptyState("No events", this.advice);
        this.arrivals = button("", () => this.showArrivals(), ".primary.small");
        this.empty.hidden = this.arrivals.hidden = true;
        this.element = html("div.events",
            html("div.arrivals", { role: "status" }, this.arrivals), this.list, this.empty);
        const load = () => get("events", parameters());
        this.refresher = autoRefresh(load, (page) => this.take(page), signal);
        on("event", this.refresher.soon, signal);
    }

    /* For after the user's own change. */
    refresh() {
        this.asked = true;
        return this.refresher.now();
    }

    async open(id) {
        const deleted = await showEvent(id, this.signal).catch(toastError);
        await (deleted ? this.refresh() : this.refresher.now());
        if (deleted)
            this.focus();
    }

    focus() {
        this.list.focus({ preventScroll: true });
    }

    /* Cards must not shift under a pointer or a focus that is about to mark one of them. */
    isInUse() {
        return this.list.matches(":hover") || this.list.querySelector(":focus-visible") ||
            document.querySelector("dialog[open]");
    }

    take(page) {
        const arrived = page.events.filter(({ id }) => !this.cards.has(id)).length;
        const held = arrived > 0 && !this.asked && this.isInUse();
        this.page = page;
        this.asked = false;
        this.arrivals.hidden = !held;
        this.arrivals.textContent = `Show ${count(arrived, "new event")}`;
        if (held)
            page.events.forEach((event) => this.cards.has(event.id) && this.cardOf(event));
        else
            this.arrange(page);
    }

    showArrivals() {
        this.asked = true;
        this.take(this.page);
        this.focus();
        this.element.scrollIntoView({ block: "nearest" });
    }

    cardOf(event) {
        const card = this.cards.get(event.id) || new EventCard((id) => this.open(id));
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
