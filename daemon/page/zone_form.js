/* The name and dwell time of the zone, mask or line that is being edited. */

import { button, field, problemLine } from "./controls.js";
import { html } from "./dom.js";

/* Changes the zone in place. Returns the fields, `update` for after a change, and `refuse` for the
 * daemon's message about the zone. */
export function zoneForm(zone, editor, { changed, removed }) {
    const bound = (key, attributes, parse) => html("input", {
        ...attributes,
        value: zone[key],
        oninput: ({ target }) => {
            zone[key] = parse(target.value);
            changed();
        },
    });
    const name = bound("name", { required: true, autocomplete: "off" }, (text) => text.trim());
    const dwell = bound("dwell", { type: "number", min: 0, step: "any" }, Number);
    const removePoint = button("Remove point", () => editor.removeCurrent(), ".small.repeats");
    const isLine = zone.kind === "line";
    const problem = problemLine();

    return {
        element: html("div.stack.tight",
            html("div.pair",
                field("Name", name),
                zone.kind === "zone" && field("Dwell, seconds", dwell)),
            problem.element,
            html("p.hint", isLine
                ? "Drag the ends, or use the arrow keys. The arrow points in."
                : "Drag the shape or a point, or use the arrow keys. + adds a point."),
            html("div.row",
                isLine ? button("Swap in and out", () => editor.reverse(), ".small") : removePoint,
                button(`Delete ${zone.kind}`, removed, ".small.danger"))),
        focus: () => {
            name.focus({ preventScroll: true });
            name.select();
        },
        update: () => {
            removePoint.disabled = !editor.canRemove();
            problem.clear();
        },
        refuse: (message) => {
            problem.show({ message });
            if (!message.startsWith("points"))
                (message.startsWith("dwell") ? dwell : name).focus();
        },
    };
}
