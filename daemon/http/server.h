/* An HTTP server that answers in JSON from a table of routes. libmicrohttpd runs inside the libuv
 * loop, so handlers may touch all that the loop owns, and must not block. */
#pragma once

#include <jansson.h>
#include <microhttpd.h>
#include <uv.h>

#include "config/endpoint.h"

typedef struct HttpServer HttpServer;

/* A request from its first byte to its answer. */
typedef struct Exchange Exchange;

typedef struct {
    void *context;    /* as given to http_start */
    const char *name; /* what stood for the route's {name} */
    const char *id;   /* and for its {id} */
    const char *body;
    size_t body_size;
    Exchange *exchange;
} Request;

typedef struct {
    unsigned status;
    json_t *body; /* taken over */
    void *file;   /* without a body: bytes to download, taken over and later passed to free */
    size_t file_size;
} Reply;

typedef struct {
    const char *method; /* GET serves HEAD too */
    const char *path;   /* one segment may be {name}, and one {id} */
    Reply (*handle)(const Request *request);
    bool open; /* needs no token */
} Route;

/* Listens at once, and sets the endpoint's port if it was 0. Borrows the tables, which end with
 * NULL, as each does with a route that has no path. Until there is a token, only open routes
 * answer. */
HttpServer *http_start(uv_loop_t *loop, Endpoint *endpoint, const Route *const *routes,
                       void *context, Error *error);

/* Copies it. May be called from a handler. */
void http_set_token(HttpServer *server, const char *token);

/* Not from a handler. The loop's next turn frees the rest. Accepts NULL. */
void http_stop(HttpServer *server);

/* A decoded query parameter; NULL if it is absent. */
const char *request_parameter(const Request *request, const char *key);

Reply reply_ok(json_t *body);

/* For a handler to return when it cannot answer yet. The request's exchange then lasts until it is
 * given to exchange_answer, once, after the handler has returned; even if the server has stopped.
 */
Reply reply_later(const Request *request);
void exchange_answer(Exchange *exchange, Reply reply);

Reply reply_error(unsigned status, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
