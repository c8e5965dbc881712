/* Keeps a part of the page up to date. It loads again at each heartbeat, so it catches up
 * by itself after an outage, a reload or somebody else's change. */

import { UNAUTHORIZED, UNREACHABLE } from "./api.js";
import { on } from "./state.js";
import { toastError } from "./toast.js";

const SOON_MS = 1000;

/* Passes what `load` gives to `show`, unless it is nothing or the same as last time.
 * Returns `now`, for after the user's own change, and `soon`, for changes that come in bursts. */
export function autoRefresh(load, show, signal) {
    let shown, errorMessage, timer;
    let latest = 0;
    let outdated = 0; /* turns up to this began before the one shown, or before the user's change */

    /* The banner already shows that the daemon is unreachable. */
    function report(error) {
        if (![UNREACHABLE, UNAUTHORIZED].includes(error.status) && error.message !== errorMessage)
            toastError(error);
        errorMessage = error.message;
    }

    async function refresh() {
        if (signal.aborted)
            return;
        const turn = ++latest;
        const answer = await Promise.resolve(load()).catch(report);
        if (!answer || turn <= outdated || signal.aborted)
            return;
        outdated = turn;
        errorMessage = null;
        const text = JSON.stringify(answer);
        if (text !== shown)
            show(answer);
        shown = text;
    }

    function now() {
        shown = null;
        outdated = latest;
        return refresh();
    }

    function soon() {
        timer = timer || setTimeout(() => {
            timer = null;
            refresh();
        }, SOON_MS);
    }

    on("heartbeat", refresh, signal);
    refresh();
    return { now, soon };
}
