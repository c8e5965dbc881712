/* What a request is answered with. Any thread may make one. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <microhttpd.h>

#include "base/error.h"

/* It owns one of `body`, `response` and `message`; none if memory ran out, which closes the
 * connection. */
typedef struct {
    unsigned status;
    json_t *body;
    struct MHD_Response *response;
    char *message;    /* of an error */
    const char *code; /* likewise; a constant */
} Reply;

/* Takes the reference. */
Reply reply_ok(json_t *body);

/* The same, but writes the text at once, so that a long one is no work for the loop. */
Reply reply_written(json_t *body);

/* 200, with this Content-Type. Takes the reference. */
Reply reply_bytes(const char *type, GBytes *bytes);

Reply reply_error(unsigned status, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

Reply bad_request(const Error *error);

/* Copies the value, which must be one line. A Cache-Control replaces the usual no-store. */
Reply reply_with_header(Reply reply, const char *name, const char *value);

/* These two use the reply up. */
enum MHD_Result reply_send(Reply reply, struct MHD_Connection *connection);
void reply_discard(Reply reply);
