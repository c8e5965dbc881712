/* The herald's news as server-sent events. For the loop's thread. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/http/stream.h"

typedef struct Newsfeed Newsfeed;

Newsfeed *newsfeed_new(Daemon *daemon, uv_loop_t *loop);

/* After its streams have closed. The loop's next turn frees the rest. */
void newsfeed_free(Newsfeed *newsfeed);

/* Answers with the news of one camera, or with NULL of all. */
Reply newsfeed_subscribe(Newsfeed *newsfeed, const Request *request, const char *camera,
                         bool frames);
