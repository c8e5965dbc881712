/* A camera's zones while they are edited. A draft with changes outlives its view, so neither
 * another tab nor a new login loses it, and the browser asks before the page is closed. */

import { CHANGED_MEANWHILE, path, request } from "./api.js";

const FIRST_POINTS = [[0.35, 0.4], [0.65, 0.4], [0.65, 0.7], [0.35, 0.7]];
const FIRST_ENDS = [[0.3, 0.6], [0.7, 0.6]];

const drafts = new Map();

const copy = (value) => JSON.parse(JSON.stringify(value));
const equal = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function freeName(stem, zones) {
    let number = 1;
    while (zones.some(({ name }) => name === `${stem} ${number}`))
        number++;
    return `${stem} ${number}`;
}

class Draft {
    constructor(camera) {
        this.route = path`cameras/${camera}/zones`;
        this.tag = null; /* the ETag of `stored`; null until they are loaded */
        this.stored = []; /* as the daemon has them */
        this.zones = [];
        this.origins = new WeakMap(); /* the stored zone that each began as */
    }

    isChanged() {
        return !equal(this.zones, this.stored);
    }

    /* Gives what `offer` takes. */
    async fetch(method = "GET", options = {}) {
        const response = await request(method, this.route, options);
        return { zones: (await response.json()).zones, tag: response.headers.get("ETag") };
    }

    copyOf(stored) {
        const zone = copy(stored);
        this.origins.set(zone, stored);
        return zone;
    }

    /* Takes the daemon's zones, and keeps the changes made here. Of a zone that somebody else has
     * changed too, both are kept. Says whether anything is new. */
    offer({ zones: stored, tag }) {
        if (tag === this.tag)
            return false;
        const originOf = (zone) => this.origins.get(zone);
        const merged = stored.flatMap((theirs) => (this.stored.some((old) => equal(old, theirs))
            ? this.zones.filter((zone) => equal(originOf(zone), theirs))
            : this.copyOf(theirs)));
        for (const zone of this.zones) {
            if (merged.includes(zone) || equal(zone, originOf(zone)))
                continue;
            this.origins.delete(zone);
            if (merged.some(({ name }) => name === zone.name))
                zone.name = freeName(zone.name.replace(/ \d+$/, ""), merged.concat(this.zones));
            merged.push(zone);
        }
        Object.assign(this, { stored, tag, zones: merged });
        return true;
    }

    discard() {
        this.zones = this.stored.map((zone) => this.copyOf(zone));
    }

    /* What is changed while the request is under way stays a change. */
    async put() {
        const [edited, sent] = [[...this.zones], copy(this.zones)];
        const renamed = Object.fromEntries(edited.filter((zone) => this.origins.has(zone))
            .map((zone) => [this.origins.get(zone).name, zone.name])
            .filter(([old, name]) => old !== name));
        const answer = await this.fetch("PUT",
            { body: { zones: sent, renamed }, headers: { "If-Match": this.tag } });
        edited.forEach((zone, index) => this.origins.set(zone, sent[index]));
        Object.assign(this, { stored: sent, tag: null });
        this.offer(answer);
    }

    async save() {
        try {
            await this.put();
        } catch (error) {
            if (error.status !== CHANGED_MEANWHILE)
                throw error;
            this.offer(await this.fetch());
            await this.put();
        }
    }

    add(kind) {
        const name = freeName(kind, this.zones);
        const points = copy(kind === "line" ? FIRST_ENDS : FIRST_POINTS);
        const zone = { name, kind, points, dwell: 0, read_only: false };
        this.zones.push(zone);
        return zone;
    }

    remove(zone) {
        this.zones = this.zones.filter((other) => other !== zone);
    }
}

export function draftOf(camera) {
    if (!drafts.has(camera))
        drafts.set(camera, new Draft(camera));
    return drafts.get(camera);
}

addEventListener("beforeunload", (event) => {
    if ([...drafts.values()].some((draft) => draft.isChanged()))
        event.preventDefault();
});
