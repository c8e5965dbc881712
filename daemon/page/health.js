/* Shows a banner for a daemon that answers, but is failing at its work. */

import { UNREACHABLE, get } from "./api.js";
import { on } from "./state.js";
import { setText } from "./dom.js";
import { sentence } from "./format.js";

const ROUTE = "../../healthz"; /* it lies outside the versioned API */

async function problem() {
    try {
        const { storage } = await get(ROUTE);
        return storage === "ok" ? "" : "Events cannot be stored. egret’s log says why.";
    } catch (error) {
        return error.status === UNREACHABLE ? "" : sentence(error.message);
    }
}

export function watchHealth(banner) {
    on("heartbeat", async () => setText(banner, await problem()));
    on("locked", () => setText(banner, ""));
}
