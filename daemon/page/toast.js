/* One short message at a time at the foot of the window, which screen readers also say. */

import { fill, html } from "./dom.js";
import { sentence } from "./format.js";

/* All that lies behind a modal dialog is inert, so each dialog has a region of its own. */
function show(selector, message, offer) {
    const region = [...document.querySelectorAll("dialog[open] .toasts, body > .toasts")].pop();
    const element = html(selector, { onanimationend: () => element.remove() },
        html("span", message));
    const button = (label, run) => html("button.quiet", {
        type: "button",
        onclick: () => {
            element.remove();
            run();
        },
    }, label);
    element.append(offer ? button(offer.label, offer.run) : button("Dismiss", () => {}));
    fill(region, element);
}

/* It goes by itself, unless it is pointed at or has the focus. An offer is { label, run }. */
export function toast(message, offer) {
    show("div.toast.passing", message, offer);
}

/* It stays until it is dismissed or replaced, or the user does something else. */
export function toastError(error) {
    show("div.toast.failure", sentence(error.message));
}

export function clearErrorToasts() {
    document.querySelectorAll(".toast.failure").forEach((element) => element.remove());
}
