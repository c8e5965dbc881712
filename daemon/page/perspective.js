/* The learned perspective, as measuring poles that stand where the camera has seen walkers. */

import { html } from "./dom.js";
import { place } from "./shapes.js";

const POLE_GAP = 0.14; /* across the image; up and down, poles keep their own height apart */

/* As many of the places as have room for a pole, from the nearest to the furthest. */
function polesOf({ base, across, down, places }) {
    const poles = [];
    for (const { x, y } of [...places].sort((a, b) => b.y - a.y)) {
        const h = base + across * x + down * y;
        const clear = (other) => Math.abs(other.x - x) > POLE_GAP || y < other.y - other.h / 2;
        if (h > 0 && poles.every(clear))
            poles.push({ x, y: y - h, h });
    }
    return poles;
}

/* A camera that has had no frame has a height of 0. */
export function perspectiveShapes(perspective, frameHeight) {
    const caption = (pole) =>
        frameHeight > 0 && html("span", `${Math.round(pole.h * frameHeight)} px`);
    return [
        perspective.places.map(({ x, y }) => place(html("span.height-sample"), { x, y })),
        polesOf(perspective).map((pole) => place(html("div.pole", caption(pole)), pole)),
    ];
}
