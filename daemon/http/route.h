/* A table of routes, and finding a request's. */
#pragma once

#include "daemon/http/request.h"

enum { DEFAULT_MAX_BODY = 65536 };

typedef struct {
    const char *method; /* GET serves HEAD too */
    const char *path;   /* one segment may be {name}, and one {id} */
    Reply (*handle)(const Request *request);

    /* For players that send a Basic login only when asked. A browser would ask its user. */
    bool asks_for_basic;

    /* A link that is signed for the path gives read access. */
    bool takes_links;

    Access needs;

    /* Where one that was passed over would give a wrong result: the query's only keys, ended by
     * NULL. Otherwise NULL, and clients may add their own to defeat a cache. */
    const char *const *keys;

    /* For a route that speaks another's protocol; otherwise zero. */
    size_t max_body;                              /* bytes, in place of the usual */
    const char *token_field;                      /* the body is a form, which may hold the token */
    json_t *(*format_error)(const char *message); /* makes an error's body */
} Route;

/* The table ends with a route that has no path. The first path that fits the `segments` decides,
 * and the request is pointed at those that stood for {name} and {id}. If that path has no route for
 * the method, `allow` has the methods that it does have. */
const Route *route_find(const Route *routes, const char *method, char *const *segments,
                        Request *request, GString *allow);
