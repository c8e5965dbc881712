/* The login form. The token is traded for a cookie that scripts cannot read, and is not kept. */

import { send } from "./api.js";
import { field } from "./controls.js";
import { connect } from "./state.js";
import { html } from "./dom.js";
import { sentence } from "./format.js";

export async function logIn(token) {
    await send("POST", "login", { token });
    connect();
}

export function loginView(errorMessage) {
    const token = html("input", {
        type: "password", autocomplete: "current-password", required: true, autofocus: true,
    });
    const problem = html("p.problem", { role: "alert" }, sentence(errorMessage));

    function onsubmit(event) {
        event.preventDefault();
        problem.textContent = "";
        logIn(token.value.trim()).catch((error) => {
            problem.textContent = sentence(error.message);
            token.select();
        });
    }

    return html("form.login.panel", { onsubmit },
        html("h1", "Log in"),
        html("p.hint", "egret’s log names the file that holds the token."),
        field("Token", token),
        problem,
        html("button.primary", "Log in"));
}
