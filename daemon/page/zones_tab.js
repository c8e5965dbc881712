/* The editor of a camera's zones and masks. */

import { get, path } from "./api.js";
import { action, button } from "./controls.js";
import { daemon } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { keepFresh } from "./auto_refresh.js";
import { Outline } from "./polygon_editor.js";
import { zoneShape } from "./shapes.js";
import { Stage } from "./live_view.js";
import { toast } from "./toast.js";
import { capital, facts } from "./format.js";
import { draftOf } from "./zone_draft.js";
import { zoneForm } from "./zone_form.js";

const EXPLANATION = "An event lists the zones that it entered, and nothing in a mask is " +
    "reported. Someone is inside when their feet are.";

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

class Editor {
    constructor(stage, draft) {
        Object.assign(this, { stage, draft, selected: null, form: null });
        this.heading = html("h2", { tabindex: -1 }, "Zones and masks");
        this.list = html("ul.ruled-list.zones");
        this.status = html("span.hint", { role: "status" });
        this.adders = ["zone", "mask"].map((kind) => button(`Add ${kind}`, () => this.add(kind)));
        this.finishers = [
            button("Discard", () => this.discard(), ".quiet"),
            html("button.primary", "Save"),
        ];
        this.element = html("form.panel", { onsubmit: action(() => this.save()) },
            this.heading,
            html("p.hint", EXPLANATION),
            this.list,
            daemon.canChange && [
                html("div.pair", this.adders),
                html("div.row.heading", this.status, html("div.row", this.finishers)),
            ]);
        this.select(null);
    }

    /* Builds the list and the handles anew. */
    select(zone) {
        const changed = () => this.update();
        this.selected = zone;
        this.form = null;
        fill(this.stage.tools);
        if (zone) {
            const outline = new Outline(this.stage.tools, zone.points, changed);
            this.form = zoneForm(zone, outline, { changed, removed: () => this.remove(zone) });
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
        const { zones, loaded } = this.draft;
        const changed = this.draft.isChanged();
        fill(this.stage.drawing, zones.map(zoneShape));
        zones.forEach((zone, index) => fill(this.list.children[index].firstChild, summary(zone)));
        setText(this.status, changed ? "Not saved yet" : "");
        this.adders.forEach((control) => (control.disabled = !loaded));
        this.finishers.forEach((control) => (control.disabled = !changed));
        if (this.form)
            this.form.update();
    }

    /* For when the control that had the focus goes away. */
    close() {
        this.select(null);
        this.heading.focus({ preventScroll: true });
    }

    add(kind) {
        this.select(this.draft.add(kind));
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
        await this.draft.save();
        this.close();
        toast("The zones are saved.");
    }
}

export function zonesTab(name, signal) {
    const stage = new Stage(name, signal);
    const draft = draftOf(name);
    const editor = new Editor(stage, draft);
    const load = () => get(path`cameras/${name}/zones`);
    keepFresh(load, ({ zones }) => draft.offer(zones) && editor.select(null), signal);
    signal.addEventListener("abort", () => {
        if (draft.isChanged()) {
            toast(`Your changes to the zones of ${name} are not saved yet.`,
                { label: "Go back", run: () => (location.hash = path`#/cameras/${name}/zones`) });
        }
    });
    return html("div.split", stage.element, editor.element);
}
