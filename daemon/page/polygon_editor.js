/* The handles of one polygon: its inside, a button on each corner, and one on each side to add a
 * corner. A line has only its two ends. */

import { fill, html } from "./dom.js";
import { arrowStep, clamp, drag } from "./gestures.js";
import { place } from "./shapes.js";
import { percent } from "./format.js";

const FEWEST_POINTS = 3;
const MOST_POINTS = 64;

const rounded = (fraction) => Math.round(clamp(fraction) * 10000) / 10000;

/* Fills the layer with handles that change `points` in place, and calls `changed` after. */
export class PolygonEditor {
    constructor(layer, points, changed) {
        Object.assign(this, { layer, points, changed });
        this.current = 0; /* the corner that was touched last */
        this.build();
    }

    build() {
        this.corners = this.points.map((_, index) => this.cornerHandle(index));
        this.isLine = this.points.length < FEWEST_POINTS;
        this.sides = this.points.map((_, index) => this.sideHandle(index));
        this.inside = this.insideHandle();
        fill(this.layer, !this.isLine && this.inside,
            this.corners.map((corner, index) => [corner, this.sides[index]]));
        this.arrange();
    }

    arrange() {
        const outline = this.points.map(([x, y]) => `${100 * x}% ${100 * y}%`);
        this.inside.style.clipPath = `polygon(evenodd, ${outline})`;
        this.points.forEach(([x, y], index) => {
            const corner = place(this.corners[index], { x, y });
            corner.setAttribute("aria-label",
                `Point ${index + 1}: ${percent(x)} across, ${percent(y)} down`);
            corner.classList.toggle("current", index === this.current);
            place(this.sides[index], this.middleAfter(index));
            this.sides[index].hidden = this.isLine || this.points.length >= MOST_POINTS;
        });
    }

    middleAfter(index) {
        const [from, to] = [this.points[index], this.points[(index + 1) % this.points.length]];
        return { x: (from[0] + to[0]) / 2, y: (from[1] + to[1]) / 2 };
    }

    insideHandle() {
        return html("div.layer.inside", {
            tabindex: 0,
            role: "application",
            "aria-label": "The whole shape. Arrow keys move it.",
            onpointerdown: (press) => {
                const from = [...this.points];
                drag(press, this.layer, (point, start) =>
                    this.shift(from, { x: point.x - start.x, y: point.y - start.y }));
            },
            onkeydown: (event) => {
                const step = arrowStep(event);
                if (step)
                    this.shift([...this.points], step);
            },
        });
    }

    /* It stops at the picture's edge, and so keeps its shape. */
    shift(from, step) {
        const [across, down] = [step.x, step.y].map((distance, axis) => {
            const places = from.map((point) => point[axis]);
            return clamp(distance, -Math.min(...places), 1 - Math.max(...places));
        });
        from.forEach(([x, y], index) =>
            (this.points[index] = [rounded(x + across), rounded(y + down)]));
        this.arrange();
        this.changed();
    }

    cornerHandle(index) {
        return html("button.handle.corner", {
            type: "button",
            onfocus: () => {
                this.current = index;
                this.arrange();
            },
            onpointerdown: (press) => this.dragCorner(press, index),
            onkeydown: (event) => {
                const [x, y] = this.points[index];
                const step = arrowStep(event);
                if (step)
                    this.move(index, { x: x + step.x, y: y + step.y });
                else if (event.key === "Delete" || event.key === "Backspace")
                    this.removeCurrent();
            },
        });
    }

    /* A press replaces the handle at once, so only a keyboard's click reaches it. */
    sideHandle(index) {
        return html("button.handle.side", {
            type: "button",
            "aria-label": `Add a point after point ${index + 1}`,
            onclick: ({ detail }) => detail === 0 && this.addAfter(index),
            onpointerdown: (press) => {
                this.addAfter(index);
                this.dragCorner(press, index + 1);
            },
        });
    }

    /* The corner keeps its distance from the pointer, so a tap does not move it. */
    dragCorner(press, index) {
        const [x, y] = this.points[index];
        this.focus(index);
        drag(press, this.layer, (point, start) =>
            this.move(index, { x: x + point.x - start.x, y: y + point.y - start.y }));
    }

    focus(index) {
        this.corners[index].focus({ preventScroll: true });
    }

    move(index, { x, y }) {
        this.points[index] = [rounded(x), rounded(y)];
        this.arrange();
        this.changed();
    }

    splice(index, removed, ...added) {
        this.points.splice(index, removed, ...added);
        this.current = index % this.points.length;
        this.build();
        this.focus(this.current);
        this.changed();
    }

    addAfter(index) {
        const { x, y } = this.middleAfter(index);
        this.splice(index + 1, 0, [rounded(x), rounded(y)]);
    }

    reverse() {
        this.points.reverse();
        this.arrange();
        this.changed();
    }

    canRemove() {
        return this.points.length > FEWEST_POINTS;
    }

    removeCurrent() {
        if (this.canRemove())
            this.splice(this.current, 1);
    }
}
