/* The name and dwell time of the zone or mask that is being edited. */

import { button, field } from "./controls.js";
import { html } from "./dom.js";

/* Changes the zone in place. Returns the fields, and `update` for after its points change. */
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
    const removePoint = button("Remove point", () => editor.removeCurrent(), ".small");

    return {
        element: html("div.stack.tight",
            html("div.pair",
                field("Name", name),
                zone.kind === "zone" && field("Dwell, seconds", dwell)),
            html("p.hint", "Drag a point or move it with the arrow keys. Press + to add one."),
            html("div.row", removePoint, button(`Delete ${zone.kind}`, removed, ".small.danger"))),
        focus: () => {
            name.focus({ preventScroll: true });
            name.select();
        },
        update: () => (removePoint.disabled = !editor.canRemove()),
    };
}
