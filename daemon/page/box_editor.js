/* A box that the user puts around something: dragged out anew, or moved and sized by keyboard. */

import { fill, html } from "./dom.js";
import { arrowStep, clamp, drag } from "./gestures.js";
import { place } from "./shapes.js";
import { percent } from "./format.js";

const FIRST_BOX = { x: 0.47, y: 0.4, w: 0.06, h: 0.2 };
const SMALLEST = 0.01; /* less is a click that slipped */

/* In pixels, as width over height. A thinner drag only says how tall someone is. */
const THINNEST = 0.15;
const USUAL_SHAPE = 0.4;

/* `aspect` is the picture's. */
function widened(box, aspect) {
    if (box.w * aspect >= THINNEST * box.h)
        return box;
    const w = Math.min(1, USUAL_SHAPE * box.h / aspect);
    return { ...box, x: clamp(box.x + (box.w - w) / 2, 0, 1 - w), w };
}

function between(a, b) {
    return {
        x: Math.min(a.x, b.x), y: Math.min(a.y, b.y),
        w: Math.abs(a.x - b.x), h: Math.abs(a.y - b.y),
    };
}

function moved({ x, y, w, h }, step) {
    return { x: clamp(x + step.x, 0, 1 - w), y: clamp(y + step.y, 0, 1 - h), w, h };
}

function sized({ x, y, w, h }, step) {
    return { x, y, w: clamp(w + step.x, SMALLEST, 1 - x), h: clamp(h + step.y, SMALLEST, 1 - y) };
}

/* Fills the layer and takes the focus. Calls `changed` with each box, and `chosen` on Enter. */
export function openBoxEditor(layer, { changed, chosen }) {
    const rectangle = html("div.marquee", {
        tabindex: 0,
        role: "application",
        "aria-label": "Box. Arrow keys move it, and with Shift they size it. Enter marks it.",
        onkeydown,
    });
    const spoken = html("span.visually-hidden", { role: "status" });
    const area = html("div.layer.drawing-area", { onpointerdown }, place(rectangle, FIRST_BOX));
    let box = FIRST_BOX;

    function set(next) {
        box = next;
        place(rectangle, box);
        changed(box);
    }

    function onpointerdown(press) {
        rectangle.focus({ preventScroll: true });
        drag(press, area, (point, start) => {
            const dragged = between(start, { x: clamp(point.x), y: clamp(point.y) });
            const next = widened(dragged, area.clientWidth / area.clientHeight);
            if (Math.min(next.w, next.h) >= SMALLEST)
                set(next);
        });
    }

    function onkeydown(event) {
        const step = arrowStep(event);
        if (step) {
            set(event.shiftKey ? sized(box, step) : moved(box, step));
            spoken.textContent = `${percent(box.x)} across, ${percent(box.y)} down, ` +
                `${percent(box.w)} wide, ${percent(box.h)} tall`;
        } else if (event.key === "Enter") {
            event.preventDefault();
            chosen();
        }
    }

    fill(layer, area, spoken);
    rectangle.focus();
}
