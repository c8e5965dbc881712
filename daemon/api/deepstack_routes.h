/* DeepStack's detection route, through which recorders use egret as their detector. */
#pragma once

#include "daemon/http/request.h"

enum { DEEPSTACK_MAX_BODY = 8 << 20 };

Reply post_detection(const Request *request);

/* Makes DeepStack's error from the usual one. */
json_t *deepstack_reword(const json_t *failure);
