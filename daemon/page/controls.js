/* Buttons, fields and dialogs. */

import { html, setText } from "./dom.js";
import { clearErrorToasts, toastError } from "./toast.js";
import { capital, sentence } from "./format.js";

/* By the second click of a double click, the button under the pointer is often another: the next
 * row's, an Undo, or a dialog's. Only a button of the class "repeats" takes it. */
addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button:not(.repeats)")) {
        event.preventDefault();
        event.stopPropagation();
    }
}, { capture: true });

/* A listener that runs once at a time, and shows its failure. It leaves the control enabled, as
 * disabling would drop the keyboard's focus. */
export function action(run, report = toastError) {
    let busy = false;
    return (event) => {
        if (event && event.type === "submit")
            event.preventDefault();
        if (busy)
            return;
        busy = true;
        clearErrorToasts();
        new Promise((resolve) => resolve(run())).catch(report).finally(() => (busy = false));
    };
}

/* `classes` is a selector such as ".primary.small". */
export function button(label, run, classes = "") {
    return html(`button${classes}`, { type: "button", onclick: action(run) }, label);
}

/* A button that steps through time. */
export function arrow(sign, meaning, run) {
    return Object.assign(button(sign, run, ".quiet.small.repeats"),
        { title: meaning, ariaLabel: meaning });
}

export function field(label, control) {
    return html("label.field", html("span", label), control);
}

const PLACE = /^(.*?\(added in the page\): )?([\w.]+: )?/;

/* The API's name for the field that it refused, if it gave one. */
export function refusedKey({ message }) {
    const [, key] = message.toLowerCase().match(/(?:^|\): )(\w+): /) || [];
    return key;
}

/* A place for a refusal beside what was refused. `show` leaves out the name of the API's field. */
export function problemLine() {
    const element = html("p.problem", { role: "alert" });
    const plain = (message) => sentence(capital(message.replace(PLACE, "")));
    return {
        element,
        show: ({ message }) => setText(element, plain(message)),
        clear: () => setText(element, ""),
    };
}

export function emptyState(title, ...explanation) {
    return html("div.empty", html("h2", title), explanation);
}

/* Opens it as a modal, until it closes or the signal aborts. The browser then gives the focus back
 * to where it was. Settles with the dialog's return value. */
export function openDialog(dialog, signal) {
    dialog.append(html("div.toasts", { role: "status" }));
    document.body.append(dialog);
    dialog.showModal();
    const close = () => dialog.close();
    signal.addEventListener("abort", close);
    return new Promise((resolve) => {
        dialog.onclose = () => {
            signal.removeEventListener("abort", close);
            dialog.remove();
            resolve(dialog.returnValue);
        };
    });
}

/* Asks before something that cannot be undone. */
export async function confirmed({ question, consequence, verb }, signal) {
    const dialog = html("dialog.question", { role: "alertdialog", "aria-label": question },
        html("form.stack", { method: "dialog" },
            html("h2", question),
            html("p", consequence),
            html("div.row.end",
                html("button", { autofocus: true }, "Cancel"),
                html("button.destructive", { value: "yes" }, verb))));
    return await openDialog(dialog, signal) === "yes";
}
