/* What the page knows of the daemon, kept current by one stream of server-sent events.
 *
 * It emits:
 *   "heartbeat"  every camera's status has come: on connecting, on a reload and every 5 s
 *   "change"     `daemon.cameras` or `daemon.connectionError` has changed
 *   "event"      an event has begun, changed or ended
 *   "locked"     the daemon wants a login */

import { UNAUTHORIZED, get, request, unreachable, url } from "./api.js";

const SILENCE_MS = 12000; /* two heartbeats have been missed */
const RETRY_MS = 2000;

export const daemon = {
    cameras: null, /* until the first heartbeat */
    connectionError: "", /* why the stream is down */
    canChange: false,
};

const emitter = new EventTarget();
const otherWindows = new BroadcastChannel(`logout ${location.pathname}`);
let attempt = new AbortController();

function emit(type) {
    emitter.dispatchEvent(new Event(type));
}

function change(changes) {
    Object.assign(daemon, changes);
    emit("change");
}

/* Until the signal aborts, or for ever without one. */
export function on(type, listener, signal) {
    emitter.addEventListener(type, () => listener(), { signal });
}

export function findCamera(name) {
    return daemon.cameras.find((camera) => camera.name === name);
}

/* Takes a camera's latest status, from the stream or from the answer to a change. */
export function updateCamera(status) {
    change({ cameras: daemon.cameras.map((old) => (old.name === status.name ? status : old)) });
}

/* Takes an added, renamed or (with null) removed camera at once, without waiting for the stream. */
export function replaceCamera(oldName, status) {
    const others = daemon.cameras.filter(({ name }) => name !== oldName);
    const isNew = status && !others.some(({ name }) => name === status.name);
    daemon.cameras = isNew ? [...others, status] : others;
}

/* Shows the camera's status now, and on each change while there is such a camera. */
export function watchCamera(name, show, signal) {
    const update = () => findCamera(name) && show(findCamera(name));
    on("change", update, signal);
    update();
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
        stream.addEventListener("event", () => emit("event"));
        stream.addEventListener("camera", ({ data }) => updateCamera(JSON.parse(data)));
        stream.addEventListener("cameras", ({ data }) => {
            expectHeartbeat();
            change({ cameras: JSON.parse(data).cameras, connectionError: "" });
            emit("heartbeat");
        });
    }).finally(() => {
        clearTimeout(watchdog);
        stream.close();
    });
}

/* EventSource does not tell why it failed, so ask for the same again and read the error. */
async function findStreamError() {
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
                await findStreamError();
        } catch (error) {
            if (signal.aborted)
                return;
            if (error.status === UNAUTHORIZED)
                lock();
            else
                change({ connectionError: error.message });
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
    emit("locked");
    change({ cameras: null, connectionError: "" });
}

/* The browser's other windows share the cookie, but their streams would go on without it. */
export async function logOut() {
    await request("POST", "logout");
    otherWindows.postMessage(null);
    lock();
}

otherWindows.onmessage = lock;
