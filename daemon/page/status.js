/* A camera's state in a word, and its facts in a line. */

import { daemon, watchCamera } from "./state.js";
import { html, setText } from "./dom.js";
import { capital, count, facts, sentence } from "./format.js";

/* An error of one that is not online is shown over its picture. */
const errorWhileOnline = (camera) => camera.state === "online" && camera.error;

export function errorLine(name, signal) {
    const line = html("p.problem", { role: "status" });
    watchCamera(name,
        (camera) => setText(line, sentence(capital(errorWhileOnline(camera) || ""))), signal);
    return line;
}

export function stateBadge(name, signal) {
    const badge = html("span.state");
    watchCamera(name, (camera) => {
        const state = errorWhileOnline(camera) ? "failing" : camera.state;
        badge.dataset.state = daemon.connectionError ? "unknown" : state;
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
            !camera.armed && "Not armed",
            running && `${Math.round(camera.fps)} fps`,
            `Model ${camera.model_version}`,
            camera.teacher_queries > 0 &&
                `Teacher: ${count(camera.teacher_queries, "query", "queries")}, ` +
                `${camera.cpu_seconds.teacher.toFixed(1)} s of CPU`,
            camera.paused && "Learning paused"));
    }, signal);
    return line;
}
