/* "Missed someone": freezes the image, and sends a box on it as a correction. */

import { path, send } from "./api.js";
import { action, button } from "./controls.js";
import { findCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { openBoxEditor } from "./box_editor.js";
import { toPixels } from "./shapes.js";
import { toast } from "./toast.js";
import { missedA } from "./format.js";

export function missedPanel(view, corrections) {
    const { label } = findCamera(view.name);
    const panel = html("section.panel");
    const start = button(missedA(label), freeze, ".primary");
    const mark = button("Mark as missed", submit, ".primary");
    let box;

    function offer() {
        fill(panel, html("h2", "Teach this camera"),
            html("p.hint", "Freeze the picture, and draw the box that it lacks."), start);
    }

    /* The first box is only a start for the keyboard: one around nobody is detected for ever. */
    function freeze() {
        if (!view.frame)
            throw new Error("There is no picture to mark yet");
        view.frozen = mark.disabled = true;
        fill(panel, html("h2", "Picture frozen"),
            html("p.hint", "Drag a box around what was missed, from top to bottom. " +
                "Or move the box with the arrow keys, and size it with Shift and the arrows."),
            html("div.row", mark, button("Cancel", unfreeze)));
        openBoxEditor(view.tools, {
            changed: (fractions) => {
                box = toPixels(fractions, view.frame);
                mark.disabled = false;
            },
            chosen: () => mark.click(),
        });
    }

    function unfreeze() {
        view.frozen = false;
        fill(view.tools);
        offer();
        start.focus();
    }

    async function submit() {
        const correction = await send("POST", path`cameras/${view.name}/corrections`,
            { kind: "missed", time: view.frame.time, box });
        unfreeze();
        corrections.refresh();
        toast("Marked. The camera will find this here from now on.",
            { label: "Undo", run: action(() => corrections.undo(correction)) });
    }

    addEventListener("keydown", ({ key }) => key === "Escape" && view.frozen && unfreeze(),
        { signal: view.signal });
    offer();
    return panel;
}
