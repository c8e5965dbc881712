/* What the page knows of the daemon, kept current by one stream of server-sent events.
 *
 * It announces:
 *   "heartbeat"  every camera has been heard of: on connecting, on a reload and every 5 s
 *   "change"     `daemon.cameras` or `daemon.trouble` has changed
 *   "event"      an event has begun, changed or ended
 *   "locked"     the daemon wants a login */

import { UNAUTHORIZED, get, request, unreachable, url } from "./api.js";

const SILENCE_MS = 12000; /* two heartbeats have been missed */
const RETRY_MS = 2000;

export const daemon = {
    cameras: null, /* until the first heartbeat */
    trouble: "", /* why the stream is down */
    canChange: false,
};

const announcer = new EventTarget();
let attempt = new AbortController();

function announce(type) {
    announcer.dispatchEvent(new Event(type));
}

function change(news) {
    Object.assign(daemon, news);
    announce("change");
}

/* Until the signal aborts, or for ever without one. */
export function on(type, listener, signal) {
    announcer.addEventListener(type, () => listener(), { signal });
}

export function findCamera(name) {
    return daemon.cameras.find((camera) => camera.name === name);
}

/* Takes a camera's latest status, from the stream or from the answer to a change. */
export function adoptCamera(status) {
    change({ cameras: daemon.cameras.map((old) => (old.name === status.name ? status : old)) });
}

/* Shows the camera's status now, and on each change while there is such a camera. */
export function watchCamera(name, show, signal) {
    const look = () => findCamera(name) && show(findCamera(name));
    on("change", look, signal);
    look();
}

/* Settles once the stream is broken or no longer wanted, and fails if it falls silent. */
function listen(signal) {
    const stream = new EventSource(url("stream"));
    let watchdog;
    return new Promise((resolve, reject) => {
        const expectHeartbeat = () => {
            clearTimeout(watchdog);
            watchdog = setTimeout(() => reject(unreachable()), SILENCE_MS);
        };
        expectHeartbeat();
        signal.onabort = stream.onerror = resolve;
        stream.addEventListener("event", () => announce("event"));
        stream.addEventListener("camera", ({ data }) => adoptCamera(JSON.parse(data)));
        stream.addEventListener("cameras", ({ data }) => {
            expectHeartbeat();
            change({ cameras: JSON.parse(data).cameras, trouble: "" });
            announce("heartbeat");
        });
    }).finally(() => {
        clearTimeout(watchdog);
        stream.close();
    });
}

/* EventSource does not tell why it failed, so ask for the same again and hear the refusal. */
async function diagnose() {
    const response = await request("GET", "stream");
    await response.body.cancel();
}

async function stayConnected(signal) {
    while (!signal.aborted) {
        try {
            daemon.canChange = (await get("session")).access === "full";
            if (!signal.aborted)
                await listen(signal);
            if (!signal.aborted)
                await diagnose();
        } catch (refusal) {
            if (signal.aborted)
                return;
            if (refusal.status === UNAUTHORIZED)
                lock();
            else
                change({ trouble: refusal.message });
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
}

/* A hidden tab lets go of its stream, since a browser's tabs share six connections to a host. */
export function connect() {
    attempt.abort();
    attempt = new AbortController();
    if (!document.hidden)
        stayConnected(attempt.signal);
}

/* Forgets all until the next connect(). */
export function lock() {
    attempt.abort();
    announce("locked");
    change({ cameras: null, trouble: "" });
}
