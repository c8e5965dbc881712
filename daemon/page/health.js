/* Shows a banner for a daemon that answers, but is failing at its work. */

import { UNAUTHORIZED, UNREACHABLE, get } from "./api.js";
import { lock, on } from "./state.js";
import { setText } from "./dom.js";
import { sentence } from "./format.js";

const ROUTE = "../../healthz"; /* it lies outside the versioned API */

async function problem() {
    try {
        const [{ storage, clips }, reload, teacher] =
            await Promise.all([get(ROUTE), get("reload"), get("teacher")]);
        return [
            storage !== "ok" && "Events cannot be stored. egret’s log says why.",
            clips && "Clips cannot be recorded. egret’s log says why.",
            teacher.reason && sentence(`The teacher is ${teacher.state}: ${teacher.reason}`),
            reload.error && sentence(`The last reload failed: ${reload.error}`),
        ].filter(Boolean).join(" ");
    } catch (error) {
        if (error.status === UNAUTHORIZED)
            lock();
        return [UNREACHABLE, UNAUTHORIZED].includes(error.status) ? "" : sentence(error.message);
    }
}

export function watchHealth(banner) {
    on("heartbeat", async () => setText(banner, await problem()));
    on("locked", () => setText(banner, ""));
}
