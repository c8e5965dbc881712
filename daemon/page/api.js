/* Requests to the daemon. URLs are relative, so the page works under a proxy's sub-path. */

import { capital } from "./format.js";

/* A hung request holds one of the browser's few connections. A change may wait for the disk. */
const READ_TIMEOUT_MS = 10000;
const CHANGE_TIMEOUT_MS = 60000;

export const UNREACHABLE = 0;
export const UNAUTHORIZED = 401;
export const CHANGED_MEANWHILE = 412;

/* A failed request. The message is the daemon's own, if it gave one. */
export class ApiError extends Error {
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}

/* A template tag that keeps each value to one segment: path`cameras/${name}/zones`. */
export function path(parts, ...values) {
    return String.raw(parts, ...values.map(encodeURIComponent));
}

/* With its "?", and without the parameters that are empty. */
export function queryString(parameters) {
    const pairs = Object.entries(parameters)
        .filter(([, value]) => value != null && value !== "")
        .map(([key, value]) => path`${key}=${value}`);
    return pairs.length ? `?${pairs.join("&")}` : "";
}

export function url(route, parameters = {}) {
    return `api/v1/${route}${queryString(parameters)}`;
}

export function unreachable() {
    return new ApiError(UNREACHABLE, "egret is not answering");
}

/* An error in any other shape is a proxy's, standing in for a daemon that it cannot reach. */
async function errorOf(response) {
    const { error } = await response.json().catch(() => ({}));
    return error ? new ApiError(response.status, capital(error.message)) : unreachable();
}

/* Gives a successful Response, or throws a ApiError. */
export async function request(method, route, { parameters, body, headers } = {}) {
    const response = await fetch(url(route, parameters), {
        method,
        headers: { ...body && { "Content-Type": "application/json" }, ...headers },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(method === "GET" ? READ_TIMEOUT_MS : CHANGE_TIMEOUT_MS),
    }).catch(() => Promise.reject(unreachable()));
    if (!response.ok)
        throw await errorOf(response);
    return response;
}

export async function get(route, parameters) {
    return (await request("GET", route, { parameters })).json();
}

export async function send(method, route, body) {
    return (await request(method, route, { body })).json();
}

export async function remove(route, parameters) {
    return (await request("DELETE", route, { parameters })).json();
}
