/* Fetches live images. A browser allows six connections to a host, so no camera holds a stream:
 * they take turns at three, which leaves room for the event stream and for everything else. */

import { path, request } from "./api.js";

const MOST_AT_ONCE = 3;
const SHORTEST_GAP_MS = 90; /* just under a frame of a camera at the default rate */
const RETRY_MS = 1000;

const waiting = [];
let fetching = 0;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/* First come, first served. */
async function inSlot(task) {
    if (fetching < MOST_AT_ONCE)
        fetching++;
    else
        await new Promise((resolve) => waiting.push(resolve));
    try {
        return await task();
    } finally {
        if (waiting.length)
            waiting.shift()();
        else
            fetching--;
    }
}

async function fetchFrame(name, parameters) {
    const response = await request("GET", path`cameras/${name}/picture.jpg`, { parameters });
    return {
        frame: JSON.parse(response.headers.get("Egret-Frame")),
        bitmap: await createImageBitmap(await response.blob()),
    };
}

/* Calls viewer.show(bitmap, frame) with each image after viewer.frame, of viewer.width() pixels
 * or more, while viewer.wants() one and the tab is visible. */
export async function pollFrames(name, viewer, signal) {
    const wanted = () => !signal.aborted && !document.hidden && viewer.wants();

    async function showNext() {
        if (!wanted())
            return;
        const after = viewer.frame && viewer.frame.frame;
        const { bitmap, frame } = await fetchFrame(name, { after, width: viewer.width() });
        if (wanted())
            viewer.show(bitmap, frame);
        bitmap.close();
    }

    /* A failure needs no message here: the camera's state or the banner says what is wrong. */
    while (!signal.aborted)
        await Promise.all([inSlot(showNext).catch(() => sleep(RETRY_MS)), sleep(SHORTEST_GAP_MS)]);
}
