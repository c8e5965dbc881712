/* "Missed someone": freezes the picture, and sends a box on it as a correction. */

import { path, send } from "./api.js";
import { action, button } from "./controls.js";
import { findCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { openMarquee } from "./box_editor.js";
import { toPixels } from "./shapes.js";
import { toast } from "./toast.js";
import { missedA } from "./format.js";

export function missedPanel(stage, corrections) {
    const { label } = findCamera(stage.name);
    const panel = html("section.panel");
    const start = button(missedA(label), freeze, ".primary");
    const mark = button("Mark as missed", submit, ".primary");
    let box;

    function offer() {
        fill(panel, html("h2", "Teach this camera"),
            html("p.hint", "Freeze the picture, and draw the box that it lacks."), start);
    }

    /* The first box is only a start for the keyboard: one around nobody is found for ever. */
    function freeze() {
        if (!stage.frame)
            throw new Error("There is no picture to mark yet");
        stage.frozen = mark.disabled = true;
        fill(panel, html("h2", "Picture frozen"),
            html("p.hint", "Drag a box around what was missed, from top to bottom. " +
                "Or move the box with the arrow keys, and size it with Shift and the arrows."),
            html("div.row", mark, button("Cancel", thaw)));
        openMarquee(stage.tools, {
            changed: (shares) => {
                box = toPixels(shares, stage.frame);
                mark.disabled = false;
            },
            chosen: () => mark.click(),
        });
    }

    function thaw() {
        stage.frozen = false;
        fill(stage.tools);
        offer();
        start.focus();
    }

    async function submit() {
        const correction = await send("POST", path`cameras/${stage.name}/corrections`,
            { kind: "missed", time: stage.frame.time, box });
        thaw();
        corrections.refresh();
        toast("Marked. The camera will find this here from now on.",
            { label: "Undo", run: action(() => corrections.takeBack(correction)) });
    }

    addEventListener("keydown", ({ key }) => key === "Escape" && stage.frozen && thaw(),
        { signal: stage.signal });
    offer();
    return panel;
}
