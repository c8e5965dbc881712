/* The state of one HTTP request and its reply, from the headers to the last byte sent. Private to
 * this folder. */
#pragma once

#include <uv.h>

#include "daemon/http/route.h"

/* What all of a server's exchanges have in common. */
typedef struct {
    const Route *routes;
    void *context;
    Credentials credentials;
    uv_idle_t *idle; /* started, it runs libmicrohttpd */
    uv_idle_cb on_idle;
    GQueue suspended, streams;
    bool closing;        /* no handler or producer is asked for more */
    int64_t quiet_until; /* monotonic; no refused form is logged before */
    size_t upload_bytes; /* held for routes with a `max_body` */
} ServerState;

/* Counted, since the connection and a late answer or a stream may end in either order. */
struct Exchange {
    ServerState *server_state;
    struct MHD_Connection *connection; /* NULL once the request is over */
    const Route *route;                /* NULL if there is none */
    Request request;
    bool is_head;
    int64_t began; /* monotonic microseconds */
    char **segments;
    GHashTable *parameters;
    const char *repeated; /* a key of theirs that came twice, or NULL */
    GString *body;        /* NULL unless it is being kept */
    size_t discarded;     /* bytes of the body of a refused request */
    bool cut_short;       /* it was answered with its body unread */
    Reply reply;          /* has a status while it waits to be sent */
    GList suspension;     /* has data while it is among the server's suspended */
};

/* The connection's next request. The reference is given back by exchange_end. */
Exchange *exchange_new(ServerState *server_state, struct MHD_Connection *connection);
void exchange_end(Exchange *exchange);

Exchange *exchange_keep(Exchange *exchange);
void exchange_release(Exchange *exchange);

/* Decodes the path and the query. False if either has a stray % or a %00. */
bool exchange_read_url(Exchange *exchange, const char *path);

/* False if the route names its keys, and the query has another, or one of them twice. */
bool exchange_check_keys(const Exchange *exchange, Error *error);

/* Adds to the body, or lets all of it go. */
void exchange_store(Exchange *exchange, const char *piece, size_t size);
void exchange_drop_body(Exchange *exchange);

/* A suspended connection is left alone: it neither times out nor is seen to close. Each of these
 * does nothing if it is so already. */
void exchange_suspend(Exchange *exchange);
void exchange_resume(Exchange *exchange);

/* Whether it has a signature, good or not, for a route that takes one. */
bool exchange_has_link(const Exchange *exchange);

/* These two need the connection. The access is by the tokens as they are now. */
Access exchange_access(const Exchange *exchange);
int exchange_socket(const Exchange *exchange);
