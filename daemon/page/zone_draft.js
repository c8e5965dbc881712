/* A camera's zones while they are edited. A draft with changes outlives its view, so neither
 * another tab nor a new login loses it, and the browser asks before the page is closed. */

import { path, send } from "./api.js";

const FIRST_POINTS = [[0.35, 0.4], [0.65, 0.4], [0.65, 0.7], [0.35, 0.7]];

const drafts = new Map();

const copy = (value) => JSON.parse(JSON.stringify(value));

class Draft {
    constructor(camera) {
        this.camera = camera;
        this.loaded = false;
        this.stored = []; /* as the daemon has them */
        this.zones = [];
    }

    isChanged() {
        return JSON.stringify(this.zones) !== JSON.stringify(this.stored);
    }

    /* Takes the daemon's zones, unless that would lose work. Says whether anything is new. */
    offer(stored) {
        const same = this.loaded && JSON.stringify(stored) === JSON.stringify(this.stored);
        if (same || this.isChanged())
            return false;
        this.loaded = true;
        this.stored = stored;
        this.discard();
        return true;
    }

    discard() {
        this.zones = copy(this.stored);
    }

    /* What is changed while the request is under way stays a change. */
    async save() {
        const sent = copy(this.zones);
        const answer = await send("PUT", path`cameras/${this.camera}/zones`, { zones: sent });
        this.stored = sent;
        this.offer(answer.zones);
    }

    add(kind) {
        let number = 1;
        while (this.zones.some(({ name }) => name === `${kind} ${number}`))
            number++;
        const name = `${kind} ${number}`;
        const zone = { name, kind, points: copy(FIRST_POINTS), dwell: 0, read_only: false };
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
