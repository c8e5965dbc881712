/* DeepStack's detection route, through which recorders use egret as their detector. It detects as
 * `egret detect` does with the shipped model and the teacher, one image at a time, and loads
 * nothing before the first. For the loop's thread. */
#pragma once

#include "daemon/http/request.h"
#include "daemon/util/work_queue.h"
#include "teacher/network.h"

enum { DEEPSTACK_MAX_BODY = 8 << 20 };

typedef struct Deepstack Deepstack;

/* Borrows the work queue, on which it detects. */
Deepstack *deepstack_new(WorkQueue *work_queue);

/* For the images that come after. Keeps the teacher and copies the labels; either may be NULL. */
void deepstack_configure(Deepstack *deepstack, Network *teacher, const char *labels);

/* Images that are still waiting fail. */
void deepstack_free(Deepstack *deepstack);

Reply post_detection(const Request *request);
Reply post_other_model(const Request *request);

/* The body of an error, as DeepStack writes it. */
json_t *deepstack_format_error(const char *message);
