/* A camera's live image, with its boxes and what is wrong with it. */

import { get, path } from "./api.js";
import { daemon, findCamera, watchCamera } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { pollFrames } from "./live_frames.js";
import { boxShape, setAspect, toFractions, zoneShape } from "./shapes.js";
import { percent, sentence } from "./format.js";

const NOTICES = {
    connecting: "Connecting…",
    offline: "This camera is offline",
    ended: "This video has ended",
};

export class LiveView {
    constructor(name, signal) {
        this.name = name;
        this.signal = signal;
        this.frame = null; /* the stamp, size and detections of the image that is shown */
        this.frozen = false;
        this.inView = false;

        this.canvas = html("canvas", { role: "img", "aria-label": `Live picture of ${name}` });
        this.drawing = html("div.layer"); /* for the owner; under the boxes */
        this.boxes = html("div.layer.boxes", { "aria-hidden": "true" });
        this.notice = html("div.notice", { role: "status" }, html("strong"), html("span"));
        this.tools = html("div.layer.tools"); /* for the owner; on top, and not clipped */
        this.element = html("div.stage",
            html("div.picture", this.canvas, this.drawing, this.boxes, this.notice), this.tools);

        const observer = new IntersectionObserver((entries) => {
            this.inView = entries.pop().isIntersecting;
            if (this.inView && this.zones)
                this.zones.now();
        });
        observer.observe(this.element);
        signal.addEventListener("abort", () => observer.disconnect());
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

    showState(camera) {
        const [title, cause] = this.notice.children;
        const notice =
            daemon.connectionError ? "No connection to egret" : NOTICES[camera.state] || "";
        setText(title, notice);
        setText(cause, notice && !daemon.connectionError ? sentence(camera.error || "") : "");
        this.element.classList.toggle("stale", notice !== "");
        if (!this.frame)
            setAspect(this.element, camera);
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

    show(bitmap, frame) {
        this.frame = frame;
        setAspect(this.element, frame);
        Object.assign(this.canvas, { width: bitmap.width, height: bitmap.height });
        this.canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
        fill(this.boxes, frame.detections.map(({ box, confidence }) =>
            boxShape(toFractions(box, frame), percent(confidence))));
    }
}
