/* Dragging and the arrow keys, both in fractions of an image. */

const STEP = 0.01;
const ARROWS = {
    ArrowLeft: { x: -STEP, y: 0 },
    ArrowRight: { x: STEP, y: 0 },
    ArrowUp: { x: 0, y: -STEP },
    ArrowDown: { x: 0, y: STEP },
};

export function clamp(value, least = 0, most = 1) {
    return Math.min(most, Math.max(least, value));
}

/* From a pointerdown of a mouse, finger or pen until it lifts, calls move(point, start), with
 * points that may lie outside the area. The area captures the pointer, so the element that was
 * pressed may be replaced meanwhile. */
export function drag(press, area, move) {
    if (press.button !== 0 || !press.isPrimary)
        return;
    const pointOf = ({ clientX, clientY }) => {
        const { left, top, width, height } = area.getBoundingClientRect();
        return { x: (clientX - left) / width, y: (clientY - top) / height };
    };
    const start = pointOf(press);
    press.preventDefault();
    area.setPointerCapture(press.pointerId);
    area.onpointermove = (event) => event.isPrimary && move(pointOf(event), start);
    area.onpointerup = area.onpointercancel = () => (area.onpointermove = null);
}

/* The step that a keydown asks for, if it is an arrow; the page then does not scroll. */
export function arrowStep(event) {
    const step = ARROWS[event.key];
    if (step)
        event.preventDefault();
    return step;
}
