/* A reply that a producer feeds piece by piece. For the loop's thread. */
#pragma once

#include "daemon/http/request.h"

enum {
    MAX_STREAMS = 64,             /* half of the connections that one address may have */
    MAX_STREAM_BACKLOG = 1 << 20, /* bytes */
};

typedef struct HttpStream HttpStream;

/* Neither is called from inside a stream_ function or a handler. */
typedef struct {
    /* All that was sent has gone to the socket, or nothing has been sent yet. May be NULL. */
    void (*drained)(void *data);
    /* Called once, however the stream ends, at the latest by http_stop. The stream is gone. */
    void (*closed)(void *data);
    void *data;
} Producer;

/* NULL if there are too many, and then the producer is never called. */
HttpStream *stream_new(const Request *request, Producer producer);

/* The same for a reply of known length, and for one that is given later. */
HttpStream *stream_new_sized(Exchange *exchange, uint64_t size, Producer producer);

/* What the handler must return after stream_new: 200 with this Content-Type, or 503 for NULL. */
Reply reply_stream(HttpStream *stream, const char *type);

/* Takes the reference. A client whose backlog is over the limit already is cut off instead, so a
 * producer that sends only when drained may send pieces of any size. */
void stream_send(HttpStream *stream, GBytes *piece);

/* After either, sending does nothing. The first lets the backlog out; the second cuts the
 * connection, so that the client knows that something is missing. */
void stream_end(HttpStream *stream);
void stream_abort(HttpStream *stream);

/* Aborts it if its credentials no longer give what its route needs. */
void stream_check_access(HttpStream *stream);
