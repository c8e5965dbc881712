/* What the event bus publishes, as server-sent events. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"
#include "daemon/http/stream.h"

typedef struct Sse Sse;

Sse *sse_new(EventBus *bus, const CameraSet *camera_set, uv_loop_t *loop);

/* After its streams have closed. The loop's next turn frees the rest. */
void sse_free(Sse *sse);

/* Answers with the stream of one camera, or with NULL of all. */
Reply sse_subscribe(Sse *sse, const Request *request, const char *camera, bool frames);
