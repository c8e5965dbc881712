/* What is drawn over an image. Positions are fractions of its sides, so they fit any size. */

import { html, svg } from "./dom.js";

/* From source pixels, in a frame or an event that has a width and a height. */
export function toFractions({ x, y, w, h }, { width, height }) {
    return { x: x / width, y: y / height, w: w / width, h: h / height };
}

export function toPixels({ x, y, w, h }, { width, height }) {
    return { x: x * width, y: y * height, w: w * width, h: h * height };
}

/* Puts an element at a point, or over a box. */
export function place(element, { x, y, w, h }) {
    const css = (fraction) => (fraction === undefined ? "" : `${100 * fraction}%`);
    Object.assign(element.style, { left: css(x), top: css(y), width: css(w), height: css(h) });
    return element;
}

export function boxShape(box, caption) {
    return place(html("div.box", caption && html("span", caption)), box);
}

/* A polygon or a polyline through [x, y] pairs. */
export function lineShape(selector, points) {
    return svg("svg.layer", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        svg(selector, { points: points.join(" ") }));
}

/* The style sheet turns it, since its angle depends on the picture's aspect. */
function inwardArrow(name, [from, to]) {
    const arrow = html("span.inward");
    arrow.style.setProperty("--across", to[0] - from[0]);
    arrow.style.setProperty("--down", to[1] - from[1]);
    return html("div.line-middle", arrow, html("span.zone-name", name));
}

export function zoneShape({ name, kind, points }) {
    const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const middle = { x: mean(0), y: mean(1) };
    if (kind === "line")
        return [lineShape("polyline.line", points), place(inwardArrow(name, points), middle)];
    return [lineShape(`polygon.${kind}`, points), place(html("span.zone-name", name), middle)];
}

/* For the live view or snapshot that is this element, or is within it. */
export function setAspect(element, { width, height }) {
    if (width && height)
        element.style.setProperty("--aspect", width / height);
}

/* By the even-odd rule, as the daemon has it. */
export function polygonContains(points, { x, y }) {
    const crossings = points.filter(([fromX, fromY], index) => {
        const [toX, toY] = points[(index + 1) % points.length];
        return fromY > y !== toY > y && x < fromX + (y - fromY) / (toY - fromY) * (toX - fromX);
    });
    return crossings.length % 2 === 1;
}
