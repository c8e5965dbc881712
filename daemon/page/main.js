/* Starts the page, and chooses what it shows from the address's fragment:
 *
 *   #/                    every camera
 *   #/add                 the form for a new one
 *   #/cameras/NAME[/TAB]  one of them
 *   #/events[/ID]?FILTERS the events, and one of them opened
 *   #/alerts              arming, and where alerts go
 *   #token=TOKEN          logs in */

import { isAtViewAddress, setViewAddress } from "./address.js";
import { alertsView } from "./alerts_view.js";
import { addCameraView } from "./camera_settings.js";
import { cameraView } from "./camera_view.js";
import { action } from "./controls.js";
import { connect, daemon, lock, logOut, on } from "./state.js";
import { fill, setText } from "./dom.js";
import { eventsView } from "./events_view.js";
import { watchHealth } from "./health.js";
import { homeView } from "./home_view.js";
import { logIn, loginView } from "./login_view.js";
import { clearErrorToasts } from "./toast.js";
import { sentence } from "./format.js";

const TOKEN_LINK = "#token=";

const byId = (id) => document.getElementById(id);

let lifetime = new AbortController(); /* of the view */
let shownAccess = null; /* the `daemon.canChange` that it was made for; null without a login */

/* A view is a function that takes the signal of its own end, and gives elements with one h1. */
function show(view) {
    lifetime.abort();
    lifetime = new AbortController();
    clearErrorToasts();
    fill(byId("view"), view(lifetime.signal));
    const heading = document.querySelector("h1");
    heading.tabIndex = -1;
    document.title = `${heading.textContent} · egret`;
    (document.querySelector("main [autofocus]") || heading).focus({ preventScroll: true });
    scrollTo(0, 0);
    byId("menu").hidden = byId("account").hidden = shownAccess === null;
    byId("read-only").hidden = daemon.canChange;
}

/* Text that was typed into the address bar need not be properly encoded. */
function decode(text) {
    try {
        return decodeURIComponent(text);
    } catch {
        return text;
    }
}

function showAddressed() {
    const [route, query] = location.hash.split("?");
    const [, section, name, tab] = route.split("/").map(decode);
    shownAccess = daemon.canChange;
    setViewAddress(location.hash);
    if (section === "events")
        show((signal) => eventsView(new URLSearchParams(query), name, signal));
    else if (section === "alerts")
        show(alertsView);
    else if (section === "add")
        show(addCameraView);
    else if (section === "cameras" && name)
        show((signal) => cameraView(name, tab, signal));
    else
        show(homeView);
    const links = [...byId("menu").children];
    const current = links.find((link) => link.hash === `#/${section}`) || links[0];
    links.forEach((link) => link.setAttribute("aria-current", link === current));
}

function showLogin(errorMessage = "") {
    shownAccess = null;
    show(() => loginView(errorMessage));
}

/* The token leaves the address bar and the tab's history before anything else is done. */
function followTokenLink() {
    const token = decode(location.hash.slice(TOKEN_LINK.length));
    history.replaceState(null, "", "#/");
    lock();
    logIn(token).catch((error) => showLogin(error.message));
}

function navigate() {
    if (location.hash.startsWith(TOKEN_LINK))
        followTokenLink();
    else if (daemon.cameras)
        showAddressed();
    else
        connect();
}

on("change", () => {
    setText(byId("trouble"),
        daemon.connectionError && `${sentence(daemon.connectionError)} Trying again…`);
    if (daemon.cameras && shownAccess !== daemon.canChange)
        showAddressed();
});
on("locked", () => document.querySelector(".login") || showLogin());
watchHealth(byId("health"));
byId("log-out").onclick = action(logOut);
document.addEventListener("visibilitychange", connect);
addEventListener("hashchange", ({ isTrusted }) => {
    const dialogHasClosed = isTrusted && isAtViewAddress();
    if (!dialogHasClosed)
        navigate();
});
navigate();
