/* The address's fragment, which names the view, or a dialog that is open over it. */

let viewHash = null;

/* Says that the view is the one for this fragment, and puts that in the address bar. */
export function setViewAddress(hash) {
    if (hash !== location.hash)
        history.replaceState(null, "", hash);
    viewHash = location.hash;
}

export function isAtViewAddress() {
    return location.hash === viewHash;
}

/* Gives an open dialog an address of its own, so that it can be copied and Back closes it. */
export function giveAddress(dialog, hash, signal) {
    history.pushState(null, "", hash);
    const own = location.hash;
    const close = () => dialog.close();
    addEventListener("popstate", close);
    dialog.addEventListener("close", () => {
        removeEventListener("popstate", close);
        if (location.hash === own && !signal.aborted)
            history.back();
    });
}
