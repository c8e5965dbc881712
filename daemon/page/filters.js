/* The event browser's filters. They are kept in the address, so a search can be bookmarked. */

import { get, path, queryString } from "./api.js";
import { button, field } from "./controls.js";
import { daemon } from "./daemon.js";
import { html } from "./dom.js";
import { percent } from "./words.js";

const CONFIDENCES = ["0.8", "0.9", "0.95"];
const MINUTE_MS = 60000;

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

/* The input holds local time with no zone; the filter is in UTC. */
function moment(label) {
    const input = html("input", { type: "datetime-local", max: "9999-12-31T23:59" });
    return {
        element: field(label, input),
        read: () => input.value && new Date(input.value).toISOString(),
        write: (value) => {
            const time = new Date(value);
            input.valueAsNumber = time.getTime() - time.getTimezoneOffset() * MINUTE_MS;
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
            min_confidence: choice("Confidence", "Any", (share) => `${percent(share)} or more`),
            since: moment("From"),
            until: moment("Until"),
        };
        this.fold = button("Filters", () => this.unfold(this.fold.ariaExpanded === "false"));
        this.element = html("div.filters",
            { role: "search", "aria-label": "Filters", onchange: () => this.announce() },
            this.fold,
            Object.values(this.controls).map(({ element }) => element));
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
    async offerCamera({ name, label }) {
        this.controls.camera.offer(name);
        this.controls.label.offer(label);
        const { zones } = await get(path`cameras/${name}/zones`).catch(() => ({ zones: [] }));
        zones.forEach((zone) => zone.kind === "zone" && this.controls.zone.offer(zone.name));
    }

    /* An event may be of a camera, a label or a zone that is no longer configured. */
    offerEvent({ camera, label, zones }) {
        this.controls.camera.offer(camera);
        this.controls.label.offer(label);
        zones.forEach(this.controls.zone.offer);
    }

    /* Those that are set, as the API's parameters. */
    read() {
        const pairs = Object.entries(this.controls).map(([key, control]) => [key, control.read()]);
        return Object.fromEntries(pairs.filter(([, value]) => value));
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
        this.announce();
    }

    announce() {
        history.replaceState(null, "", `#/events${queryString(this.read())}`);
        this.changed();
    }
}
