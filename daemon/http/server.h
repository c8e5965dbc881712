/* An HTTP server that answers from a table of routes. libmicrohttpd runs inside the libuv loop, so
 * handlers may touch all that the loop owns, and must not block. */
#pragma once

#include <uv.h>

#include "base/url.h"
#include "daemon/http/route.h"
#include "daemon/http/stream.h"
#include "daemon/http/tls.h"

typedef struct HttpServer HttpServer;

/* Listens at once, and sets the endpoint's port if it was 0. Borrows `tls` and the table, which
 * is as route_find takes it. Until there is a token, only routes that need none answer. */
HttpServer *http_start(uv_loop_t *loop, Endpoint *endpoint, const Tls *tls, const Route *routes,
                       void *context, Error *error);

/* Copies them, and cuts off the streams that they do not admit. `read_token` may be NULL. May be
 * called from a handler. */
void http_set_tokens(HttpServer *server, const char *token, const char *read_token);

/* Copies the list of networks, or NULL, from which a route with a `token_field` needs no token. */
void http_set_keyless_clients(HttpServer *server, const char *networks);

/* Copies the key, or NULL, that links are signed with. */
void http_set_link_key(HttpServer *server, const char *key);

/* Sends the answers that are ready, and 503 for those that are not. Not from a handler. The loop's
 * next turn frees the rest. Accepts NULL. */
void http_stop(HttpServer *server);
