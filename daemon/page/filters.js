/* The event browser's filters. They are kept in the address, so a search can be bookmarked. */

import { setViewAddress } from "./address.js";
import { get, path, queryString } from "./api.js";
import { button, field, problemLine } from "./controls.js";
import { daemon } from "./state.js";
import { html } from "./dom.js";
import { percent } from "./format.js";

const CONFIDENCES = ["0.8", "0.9", "0.95"];
const MARKS = { 0: "Hidden", 1: "Only those" };
const PERIODS = { 5: "Last 5 minutes", 60: "Last hour", 1440: "Last 24 hours" }; /* by minutes */
const MINUTE_MS = 60000;
const DAY_MS = 86400000;

/* A list whose first entry means no filter. It has any value that it is given or set to. */
function choice(label, any, caption = (value) => value) {
    const select = html("select", html("option", { value: "" }, any));
    const offer = (value) => {
        if (![...select.options].some((option) => option.value === value))
            select.append(html("option", { value }, caption(value)));
    };
    return {
        element: field(label, select),
        offer,
        read: () => select.value,
        write: (value) => {
            offer(value);
            select.value = value;
        },
    };
}

/* A date and a time, apart, because a datetime-local input that lacks its time has no value at all.
 * They hold local time; the filter is in UTC. Without a time, the bound is the midnight that takes
 * in the whole day: `daysOn` is 0 for a first day and 1 for a last. */
function dateTime(label, daysOn) {
    const date = html("input", { type: "date", max: "9999-12-30" });
    const time = html("input", { type: "time", step: "any", "aria-label": `${label}, time` });
    const typed = () => `${date.value}T${time.value}`;
    let written = {}; /* spares the hour that repeats in autumn a trip through local time */
    return {
        element: html("div.date-time", field(label, date), time),
        problem: () => (date.validity.badInput || time.validity.badInput ||
            time.value && !date.value) && `Finish or clear the date and time in ${label}`,
        read: () => {
            if (!date.value)
                return "";
            if (written.typed === typed())
                return written.bound;
            const bound = new Date(`${date.value}T${time.value || "00:00"}`);
            if (!time.value)
                bound.setHours(24 * daysOn, 0);
            return bound.toISOString();
        },
        write: (value) => {
            const bound = new Date(value);
            written = {};
            date.value = /^\d{4}-\d\d-\d\d$/.test(value) ? value : "";
            time.value = "";
            if (date.value || isNaN(bound))
                return;
            const local = bound.getTime() - bound.getTimezoneOffset() * MINUTE_MS;
            date.valueAsNumber = local % DAY_MS ? local : local - daysOn * DAY_MS;
            if (local % DAY_MS)
                time.value = new Date(local).toISOString().slice(11).replace(/(:00)?\.000Z|Z/, "");
            written = { typed: typed(), bound: bound.toISOString() };
        },
    };
}

export class Filters {
    constructor(query, changed) {
        this.changed = changed;
        this.controls = {
            camera: choice("Camera", "All cameras"),
            zone: choice("Zone", "Anywhere"),
            label: choice("Label", "Anything"),
            min_confidence: choice("Confidence", "Any", (least) => `${percent(least)} or more`),
            false_positive: choice("Marked false", "Shown", (mark) => MARKS[mark] || mark),
            last: choice("Period", "Any time", (last) => PERIODS[last] || `Last ${last} minutes`),
            since: dateTime("From", 0),
            until: dateTime("Until", 1),
        };
        this.fold = button("Filters", () => this.unfold(this.fold.ariaExpanded === "false"));
        this.problem = problemLine();
        this.element = html("div.filters",
            { role: "search", "aria-label": "Filters", onchange: (event) => this.take(event) },
            this.fold,
            Object.values(this.controls).map(({ element }) => element),
            this.problem.element);
        Object.keys(MARKS).forEach(this.controls.false_positive.offer);
        Object.keys(PERIODS).forEach(this.controls.last.offer);
        CONFIDENCES.forEach(this.controls.min_confidence.offer);
        daemon.cameras.forEach((camera) => this.offerCamera(camera));
        this.write(Object.fromEntries(query));
        this.unfold(false);
    }

    /* Only a narrow window folds them. */
    unfold(open) {
        this.fold.ariaExpanded = String(open);
    }

    /* If its zones cannot be had, the events still offer theirs. */
    async offerCamera({ name, labels }) {
        this.controls.camera.offer(name);
        labels.forEach((label) => this.controls.label.offer(label));
        const { zones } = await get(path`cameras/${name}/zones`).catch(() => ({ zones: [] }));
        zones.forEach((zone) => zone.kind === "zone" && this.controls.zone.offer(zone.name));
    }

    /* An event may be of a camera, a label or a zone that is no longer configured. */
    offerEvent({ camera, label, zones }) {
        this.controls.camera.offer(camera);
        this.controls.label.offer(label);
        zones.forEach(this.controls.zone.offer);
    }

    /* Those that are set, as the address has them. */
    read() {
        const pairs = Object.entries(this.controls).map(([key, control]) => [key, control.read()]);
        return Object.fromEntries(pairs.filter(([, value]) => value));
    }

    /* As the API takes them. A period ends now, and has the events that were under way in it. */
    parameters() {
        const { last, ...others } = this.read();
        const since = new Date(Date.now() - last * MINUTE_MS);
        return isNaN(since) ? others : { ...others, since: since.toISOString(), under_way: 1 };
    }

    /* For what cannot be undone. read() passes over a date or time that is half typed. */
    checkComplete() {
        const message = this.controls.since.problem() || this.controls.until.problem();
        if (message) {
            this.unfold(true);
            this.problem.show({ message });
        }
        return !message;
    }

    areSet() {
        return Object.keys(this.read()).length > 0;
    }

    write(values) {
        for (const [key, control] of Object.entries(this.controls))
            control.write(values[key] || "");
    }

    set(values) {
        this.write(values);
        this.notify();
    }

    /* After a change to one control. A period and a date replace each other. */
    take({ target }) {
        const { last, since, until } = this.controls;
        if (last.element.contains(target))
            [since, until].forEach((control) => control.write(""));
        else if (since.read() || until.read())
            last.write("");
        this.notify();
    }

    showAddress() {
        setViewAddress(`#/events${queryString(this.read())}`);
    }

    notify() {
        this.problem.clear();
        this.showAddress();
        this.changed();
    }
}
