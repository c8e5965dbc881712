/* DeepStack's detection route, through which recorders use egret as their detector. It detects as
 * `egret detect` does with the shipped model, one image at a time, and loads nothing before the
 * first. For the loop's thread. */
#pragma once

#include "daemon/http/request.h"
#include "daemon/util/work_queue.h"

enum { DEEPSTACK_MAX_BODY = 8 << 20 };

typedef struct Deepstack Deepstack;

/* Borrows the work queue, on which it detects. */
Deepstack *deepstack_new(WorkQueue *work_queue);

/* Images that are still waiting fail. */
void deepstack_free(Deepstack *deepstack);

Reply post_detection(const Request *request);
Reply post_other_model(const Request *request);

/* The body of an error, as DeepStack writes it. */
json_t *deepstack_format_error(const char *message);
