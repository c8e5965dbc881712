/* Buttons, fields and dialogs. */

import { html } from "./dom.js";
import { toastError } from "./toast.js";

/* A listener that runs once at a time, and shows its failure. It leaves the control enabled, as
 * disabling would drop the keyboard's focus. */
export function action(run) {
    let busy = false;
    return (event) => {
        if (event && event.type === "submit")
            event.preventDefault();
        if (busy)
            return;
        busy = true;
        new Promise((resolve) => resolve(run())).catch(toastError).finally(() => (busy = false));
    };
}

/* `classes` is a selector such as ".primary.small". */
export function button(label, run, classes = "") {
    return html(`button${classes}`, { type: "button", onclick: action(run) }, label);
}

export function field(label, control) {
    return html("label.field", html("span", label), control);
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
