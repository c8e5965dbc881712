/* A camera's live image, with its boxes and what is wrong with it. */

import { get, path, request } from "./api.js";
import { daemon, findCamera, watchCamera } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { pollFrames } from "./live_frames.js";
import { boxShape, setAspect, toFractions, zoneShape } from "./shapes.js";
import { percent, sentence, timeOf } from "./format.js";

const NOTICES = {
    connecting: "Connecting…",
    offline: "This camera is offline",
    ended: "This video has ended",
};

/* A picture is stale once it has stood for this long, and for several of the camera's frames. */
const STALE_MS = 5000;
const STALE_FRAMES = 3;
const CHECK_MS = 1000;

export class LiveView {
    constructor(name, signal) {
        this.name = name;
        this.signal = signal;
        this.frame = null; /* the stamp, size and detections of the image that is shown */
        this.frozen = false;
        this.inView = false;
        this.freshAt = performance.now(); /* when a picture last came, or none was due */
        this.hasAskedForLast = false;

        this.canvas = html("canvas", { role: "img", "aria-label": `Live picture of ${name}` });
        this.drawing = html("div.layer"); /* for the owner; under the boxes */
        this.boxes = html("div.layer.boxes", { "aria-hidden": "true" });
        this.notice = html("div.notice", { role: "status" },
            html("strong"), html("span"), html("span"));
        this.tools = html("div.layer.tools"); /* for the owner; on top, and not clipped */
        this.element = html("div.stage",
            html("div.picture", this.canvas, this.drawing, this.boxes, this.notice), this.tools);

        const observer = new IntersectionObserver((entries) => {
            this.inView = entries.pop().isIntersecting;
            if (this.inView && this.zones)
                this.zones.now();
        });
        observer.observe(this.element);
        const timer = setInterval(() => this.checkAge(), CHECK_MS);
        signal.addEventListener("abort", () => {
            observer.disconnect();
            clearInterval(timer);
        });
        watchCamera(name, (camera) => this.showState(camera), signal);
        pollFrames(name, this, signal);
    }

    /* Draws the camera's stored zones and masks. */
    withZones() {
        this.zones = autoRefresh(
            () => this.inView && get(path`cameras/${this.name}/zones`),
            ({ zones }) => fill(this.drawing, zones.map(zoneShape)),
            this.signal);
        return this;
    }

    checkAge() {
        if (document.hidden || !this.wants())
            this.freshAt = performance.now();
        if (daemon.cameras && findCamera(this.name))
            this.showState(findCamera(this.name));
    }

    noticeOf({ state, fps }) {
        if (daemon.connectionError)
            return "No connection to egret";
        const patience = Math.max(STALE_MS, fps && STALE_FRAMES * 1000 / fps);
        const stale = performance.now() - this.freshAt > patience;
        return NOTICES[state] || (stale ? "This picture is not live" : "");
    }

    showState(camera) {
        const [title, cause, age] = this.notice.children;
        const notice = this.noticeOf(camera);
        const time = this.frame ? this.frame.time : camera.last_frame_time;
        const hasStopped = NOTICES[camera.state] && !daemon.connectionError;
        setText(title, notice);
        setText(cause, hasStopped ? sentence(camera.error || "") : "");
        setText(age, notice && time ? `No picture since ${timeOf(time)}` : "");
        this.element.classList.toggle("stale", notice !== "");
        if (this.frame)
            return;
        setAspect(this.element, camera);
        if (camera.state === "offline" && time && !this.hasAskedForLast)
            this.showLast().catch(() => {}); /* the notice stands without it */
    }

    async showLast() {
        this.hasAskedForLast = true;
        const response = await request("GET", path`cameras/${this.name}/last.jpg`);
        const bitmap = await createImageBitmap(await response.blob());
        if (!this.frame)
            this.paint(bitmap);
        bitmap.close();
    }

    /* A camera that has stopped is asked only for its last image. */
    wants() {
        const camera = daemon.cameras && findCamera(this.name);
        if (!camera || daemon.connectionError || !this.inView || this.frozen)
            return false;
        return camera.state === "online" || (camera.state === "ended" && !this.frame);
    }

    width() {
        return Math.ceil(this.element.clientWidth * devicePixelRatio);
    }

    paint(bitmap) {
        Object.assign(this.canvas, { width: bitmap.width, height: bitmap.height });
        this.canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    }

    show(bitmap, frame) {
        if (!this.frame || frame.time !== this.frame.time)
            this.freshAt = performance.now();
        this.frame = frame;
        setAspect(this.element, frame);
        this.paint(bitmap);
        fill(this.boxes, frame.detections.map(({ box, confidence, label }) =>
            boxShape(toFractions(box, frame),
                `${label === "person" ? "" : `${label} `}${percent(confidence)}`)));
    }
}
