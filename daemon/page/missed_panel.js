/* "Missed someone": freezes the image, and sends a box on it as a correction. */

import { get, path, send } from "./api.js";
import { action, button, problemLine } from "./controls.js";
import { findCamera } from "./state.js";
import { fill, html } from "./dom.js";
import { openBoxEditor } from "./box_editor.js";
import { polygonContains, toFractions, toPixels } from "./shapes.js";
import { toast } from "./toast.js";
import { missedA } from "./format.js";

function outcome(camera, zones, { x, y, w, h }) {
    const feet = { x: x + w / 2, y: y + h };
    const mask = zones.find(({ kind, points }) => kind === "mask" && polygonContains(points, feet));
    if (mask)
        return `Marked, but nothing is reported inside the mask “${mask.name}”.`;
    return camera.detect
        ? "Marked. The camera will find this here for as long as it looks the same."
        : "Marked, but nothing is reported until detection is switched on.";
}

export function missedPanel(view, corrections) {
    const { label } = findCamera(view.name);
    const panel = html("section.panel");
    const start = button(missedA(label), freeze, ".primary");
    const problem = problemLine();
    const mark = button("Mark as missed", () => submit().catch(problem.show), ".primary");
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
        problem.clear();
        fill(panel, html("h2", "Picture frozen"),
            html("p.hint", "Drag a box around what was missed, from top to bottom. " +
                "Or move the box with the arrow keys, and size it with Shift and the arrows."),
            problem.element,
            html("div.row", mark, button("Cancel", unfreeze)));
        openBoxEditor(view.tools, {
            changed: (fractions) => {
                box = toPixels(fractions, view.frame);
                mark.disabled = false;
                problem.clear();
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
        const { zones } = await get(path`cameras/${view.name}/zones`);
        const correction = await send("POST", path`cameras/${view.name}/corrections`,
            { kind: "missed", time: view.frame.time, box });
        unfreeze();
        corrections.refresh();
        toast(outcome(findCamera(view.name), zones, toFractions(box, view.frame)),
            { label: "Undo", run: action(() => corrections.undo(correction)) });
    }

    addEventListener("keydown", ({ key }) => key === "Escape" && view.frozen && unfreeze(),
        { signal: view.signal });
    offer();
    return panel;
}
