/* The event bus's news as server-sent events. For the loop's thread. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/http/stream.h"

typedef struct Sse Sse;

Sse *sse_new(Daemon *daemon, uv_loop_t *loop);

/* After its streams have closed. The loop's next turn frees the rest. */
void sse_free(Sse *sse);

/* Answers with the news of one camera, or with NULL of all. */
Reply sse_subscribe(Sse *sse, const Request *request, const char *camera, bool frames);
