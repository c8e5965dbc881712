/* The editor of a camera's zones, masks and lines. */

import { get, path } from "./api.js";
import { action, button, problemLine } from "./controls.js";
import { daemon } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { autoRefresh } from "./auto_refresh.js";
import { PolygonEditor } from "./polygon_editor.js";
import { zoneShape } from "./shapes.js";
import { LiveView } from "./live_view.js";
import { toast, toastError } from "./toast.js";
import { capital, facts } from "./format.js";
import { draftOf } from "./zone_draft.js";
import { zoneForm } from "./zone_form.js";

const EXPLANATION = "An event lists the zones that it entered, and nothing in a mask is " +
    "reported. A line counts who crosses it. Someone is where their feet are.";

function summary(zone) {
    return [
        html(`span.swatch.${zone.kind}`),
        html("span",
            html("span.name", zone.name),
            html("span.hint", facts(
                capital(zone.kind),
                zone.dwell > 0 && `${zone.dwell} s dwell`,
                zone.read_only && "Read-only, from the configuration file"))),
    ];
}

/* A receiver knows its zones by name, and would fall silent unnoticed when one loses that. */
async function warnOfLostZones(camera, names) {
    const lists = (list, name) => list === name || list.split(/\s*,\s*/).includes(name);
    const { webhooks } = await get("webhooks");
    const warnings = webhooks
        .filter((webhook) => webhook.zone && (!webhook.camera || lists(webhook.camera, camera)))
        .flatMap((webhook) => names.filter((name) => lists(webhook.zone, name)).map((name) => (
            `The receiver ${webhook.name} alerts of ${name}, which this camera no longer has.`)));
    if (warnings.length > 0)
        toastError({ message: warnings.join(" ") });
}

class Editor {
    constructor(camera, view, draft) {
        Object.assign(this, { camera, view, draft, selected: null, form: null });
        this.heading = html("h2", { tabindex: -1 }, "Zones, masks and lines");
        this.list = html("ul.ruled-list.zones");
        this.status = html("span.hint", { role: "status" });
        this.addButtons =
            ["zone", "mask", "line"].map((kind) => button(`Add ${kind}`, () => this.add(kind)));
        this.saveButtons = [
            button("Discard", () => this.discard(), ".quiet"),
            html("button.primary", "Save"),
        ];
        this.problem = problemLine();
        const onsubmit = action(() => this.save(), (error) => this.refuse(error));
        this.element = html("form.panel", { onsubmit },
            this.heading,
            html("p.hint", EXPLANATION),
            this.list,
            daemon.canChange && [
                html("div.row.even", this.addButtons),
                this.problem.element,
                html("div.row.heading", this.status, html("div.row", this.saveButtons)),
            ]);
        this.select(null);
    }

    /* Builds the list and the handles anew. */
    select(zone) {
        const changed = () => this.update();
        this.selected = zone;
        this.form = null;
        fill(this.view.tools);
        if (zone) {
            const polygon = new PolygonEditor(this.view.tools, zone.points, changed);
            this.form = zoneForm(zone, polygon, { changed, removed: () => this.remove(zone) });
        }
        fill(this.list, this.draft.zones.map((each, index) => this.item(each, index)));
        this.update();
    }

    item(zone, index) {
        if (zone.read_only || !daemon.canChange)
            return html("li", html("div.summary"));
        const open = zone === this.selected;
        const onclick = () => {
            this.select(open ? null : zone);
            this.list.children[index].firstChild.focus();
        };
        return html("li",
            html("button.summary", { type: "button", "aria-expanded": String(open), onclick }),
            open && this.form.element);
    }

    /* Shows a change within a zone, and leaves the focus where it is. */
    update() {
        const { zones, tag } = this.draft;
        const changed = this.draft.isChanged();
        fill(this.view.drawing, zones.map(zoneShape));
        zones.forEach((zone, index) => fill(this.list.children[index].firstChild, summary(zone)));
        setText(this.status, changed ? "Not saved yet" : "");
        this.addButtons.forEach((control) => (control.disabled = !tag));
        this.saveButtons.forEach((control) => (control.disabled = !changed));
        this.problem.clear();
        if (this.form)
            this.form.update();
    }

    /* After somebody else's change. */
    rebuild() {
        this.select(this.draft.zones.includes(this.selected) ? this.selected : null);
    }

    /* A message that begins with the place of a zone in the list is shown at that zone. */
    refuse(error) {
        const [, index, message] = error.message.match(/^zones\[(\d+)\]: (.*)/i) || [];
        const zone = this.draft.zones[index];
        if (zone) {
            this.select(zone);
            this.form.refuse(message);
        } else {
            this.rebuild();
            this.problem.show(error);
        }
    }

    /* For when the control that had the focus goes away. */
    close() {
        this.select(null);
        this.heading.focus({ preventScroll: true });
    }

    add(kind) {
        this.select(this.draft.add(kind));
        if (!matchMedia("(pointer: coarse)").matches) /* a keyboard would cover the shape */
            this.form.focus();
    }

    remove(zone) {
        this.draft.remove(zone);
        this.close();
    }

    discard() {
        this.draft.discard();
        this.close();
    }

    async save() {
        const names = () => this.draft.stored
            .filter(({ kind }) => kind === "zone").map(({ name }) => name);
        const before = names();
        await this.draft.save();
        this.close();
        toast("The zones are saved.");
        const lost = before.filter((name) => !names().includes(name));
        if (lost.length > 0)
            await warnOfLostZones(this.camera, lost);
    }
}

export function zonesTab(name, signal) {
    const view = new LiveView(name, signal);
    const draft = draftOf(name);
    const editor = new Editor(name, view, draft);
    autoRefresh(() => draft.fetch(), (stored) => draft.offer(stored) && editor.rebuild(), signal);
    signal.addEventListener("abort", () => {
        if (draft.isChanged()) {
            toast(`Your changes to the zones of ${name} are not saved yet.`,
                { label: "Go back", run: () => (location.hash = path`#/cameras/${name}/zones`) });
        }
    });
    return html("div.split.zone-editor", view.element, editor.element);
}
