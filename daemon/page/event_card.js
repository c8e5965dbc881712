/* One event in a list, and the parts that its detail view shares. */

import { path, send, url } from "./api.js";
import { button } from "./controls.js";
import { daemon } from "./state.js";
import { fill, html, setText } from "./dom.js";
import { toast } from "./toast.js";
import { capital, durationOf, facts, timeOf, notA, percent, sentence } from "./format.js";

/* The time changes when a better image is taken, which makes the browser fetch it. */
export function imageUrl(event, file) {
    return url(path`events/${event.id}/${file}`, { taken: event.time });
}

export function lengthOf(event) {
    return event.end ? durationOf(event.start, event.end) : "ongoing";
}

/* The daemon gives a reason when the mark changed and the camera's corrections could not. */
function feedbackMessage({ false_positive: marked, reason, camera }) {
    if (reason)
        return sentence(`${marked ? "Marked" : "Unmarked"}, but ${reason}`);
    return marked ? `Marked. ${camera} will stop finding this here.` : "The mark is taken back.";
}

/* "Not a person", and then "Undo" in the same place. Calls `changed` with the changed event. */
export function feedbackButton(changed, classes) {
    let event;
    const element = button("", async () => {
        const answer = await send("POST", path`events/${event.id}/feedback`,
            { correct: event.false_positive });
        changed(answer);
        toast(feedbackMessage(answer));
    }, classes);
    element.hidden = !daemon.canChange;
    return {
        element,
        show: (latest) => {
            event = latest;
            setText(element, event.false_positive ? "Undo" : notA(event.label));
        },
    };
}

export class EventCard {
    /* Calls `open` with the event's id, and `marked` after feedback. */
    constructor(open, marked) {
        this.thumbnail = html("div.thumbnail");
        this.title = html("button.cover", { type: "button", onclick: () => open(this.event.id) });
        this.place = html("div.hint");
        this.measures = html("span.hint");
        this.feedback = feedbackButton((event) => {
            this.show(event);
            marked();
        }, ".small");
        this.element = html("li.card", this.thumbnail,
            html("div.card-text", this.title, this.place,
                html("div.row.heading", this.measures, this.feedback.element)));
    }

    show(event) {
        const src = event.snapshot && imageUrl(event, "thumbnail.jpg");
        if (src !== this.src) {
            fill(this.thumbnail, src
                ? html("img", { loading: "lazy", alt: "", src })
                : html("span.hint", "No picture"));
        }
        this.src = src;
        this.event = event;
        this.element.classList.toggle("dismissed", event.false_positive);
        this.element.classList.toggle("open", !event.end);
        fill(this.title,
            html("span", event.false_positive ? notA(event.label) : capital(event.label)), " ",
            html("time.hint", { datetime: event.start }, timeOf(event.start)));
        setText(this.place, facts(event.camera, ...event.zones));
        setText(this.measures, facts(percent(event.confidence), lengthOf(event)));
        this.feedback.show(event);
    }
}
