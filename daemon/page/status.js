/* A camera's state in a word, and its facts in a line. */

import { daemon, watchCamera } from "./state.js";
import { html, setText } from "./dom.js";
import { capital, facts } from "./format.js";

export function stateBadge(name, signal) {
    const badge = html("span.state");
    watchCamera(name, (camera) => {
        badge.dataset.state = daemon.connectionError ? "unknown" : camera.state;
        setText(badge, capital(badge.dataset.state));
    }, signal);
    return badge;
}

export function factsLine(name, signal) {
    const line = html("span.hint");
    watchCamera(name, (camera) => {
        const running = camera.state === "online" && camera.detect && !daemon.connectionError;
        setText(line, facts(
            !camera.detect && "Detection off",
            running && `${Math.round(camera.fps)} fps`,
            `Model ${camera.model_version}`,
            camera.paused && "Learning paused"));
    }, signal);
    return line;
}
