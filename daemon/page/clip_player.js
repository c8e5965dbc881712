/* An event's video, with the event's box drawn over it. */

import { get, path, url } from "./api.js";
import { html, setText } from "./dom.js";
import { boxShape, place, toFractions } from "./shapes.js";

const NOT_FOUND = 404;

/* In milliseconds. The box is hidden in a longer gap than this many usual steps of the path. */
const USUAL_STEP = 250;
const LONGEST_GAP_IN_STEPS = 4;

/* A little before the event, so that one sees it begin. */
const LEAD_SECONDS = 2;

const CODEC_NAMES = { h264: "this H.264", hevc: "H.265" };

/* What the daemon says of the event's clip; null if there is none. */
export function getClip(id) {
    return get(path`events/${id}/clip`).catch((error) =>
        (error.status === NOT_FOUND ? null : Promise.reject(error)));
}

/* Between the two nearest points of the path; null where the object was not seen. */
function boxAt(points, time) {
    const next = points.findIndex((point) => point.time >= time);
    if (next < 1)
        return null;
    const [from, to] = [points[next - 1], points[next]];
    const step = Math.max(USUAL_STEP, (points.at(-1).time - points[0].time) / points.length);
    if (to.time - from.time > LONGEST_GAP_IN_STEPS * step)
        return null;
    const share = (time - from.time) / (to.time - from.time);
    return Object.fromEntries(Object.entries(from.box)
        .map(([key, value]) => [key, value + share * (to.box[key] - value)]));
}

/* `picture` covers the stage while the video is chosen, and `controls` go below it. Show it the
 * event first, and then that and its clip whenever either has changed. */
export function clipPlayer(signal) {
    const video = html("video", { controls: true, playsinline: true, "aria-label": "The clip" });
    const box = boxShape({});
    const picture = html("div.picture.clip", { hidden: true }, video, box);
    const toggle = html("button", { type: "button", onclick: () => choose(picture.hidden) });
    const download = html("a.button", "Download");
    const notice = html("p", { role: "status" });
    const controls = html("div.row", { hidden: true }, toggle, download, notice);
    let event, points, newest, loaded, animation;

    function draw() {
        const shown = loaded && boxAt(points, Date.parse(loaded.start) + 1000 * video.currentTime);
        box.hidden = !shown;
        if (shown)
            place(box, shown);
        cancelAnimationFrame(animation);
        if (!video.paused)
            animation = requestAnimationFrame(draw);
    }

    /* The newest state of the clip, from a moment on. Its size makes the browser fetch it again. */
    function play(time) {
        loaded = newest;
        video.src = url(path`events/${event.id}/clip.mp4`, { bytes: loaded.bytes });
        video.currentTime = Math.max(0, (time - Date.parse(loaded.start)) / 1000);
        video.play().catch(() => {}); /* the error event reports a failure */
    }

    /* Returns whether there was more to play. */
    function playOn() {
        const hasGrown = !picture.hidden && newest && newest.bytes !== loaded.bytes;
        if (hasGrown)
            play(Date.parse(loaded.start) + 1000 * video.currentTime);
        return hasGrown;
    }

    function choose(wantsVideo) {
        picture.hidden = !wantsVideo;
        setText(toggle, wantsVideo ? "Show the snapshot" : "Play the clip");
        if (!wantsVideo)
            return video.pause();
        setText(notice, "");
        play(Date.parse(event.start) - 1000 * LEAD_SECONDS);
    }

    /* A clip that has grown a lot since it was loaded fails too, and then plays on. */
    async function fail() {
        const { codec } = loaded;
        const hasPlayed = video.played.length > 0;
        newest = await getClip(event.id).catch(() => null);
        if (hasPlayed && playOn())
            return;
        choose(false);
        setText(notice, newest
            ? `This browser cannot play ${CODEC_NAMES[codec]} video. Download the clip to watch it.`
            : "The clip could not be loaded.");
        newest = newest || loaded;
    }

    function showEvent(changed) {
        event = changed;
        points = event.path.map((point) =>
            ({ time: Date.parse(point.time), box: toFractions(point.box, event) }));
        download.href = url(path`events/${event.id}/clip.mp4`);
        download.download = `${event.camera} ${event.start.replaceAll(":", ".")}.mp4`;
    }

    function showClip({ clip }) {
        newest = clip;
        controls.hidden = !clip;
        if (!clip)
            choose(false);
        else if (video.ended)
            playOn();
    }

    /* Without a source the browser lets go of its connection. */
    function release() {
        video.removeAttribute("src");
        video.load();
    }

    video.muted = true;
    choose(false);
    for (const name of ["play", "seeked", "timeupdate"])
        video.addEventListener(name, draw, { signal });
    video.addEventListener("ended", playOn, { signal });
    video.addEventListener("error", fail, { signal });
    video.addEventListener("loadedmetadata", () => video.videoWidth || fail(), { signal });
    signal.addEventListener("abort", release);
    return { picture, controls, showEvent, showClip };
}
