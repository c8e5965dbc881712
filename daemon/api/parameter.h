/* A request's query parameters. Each leaves its target alone when it is absent, and its message
 * begins with the key. */
#pragma once

#include "daemon/http/server.h"
#include "daemon/store/search.h"

bool parameter_integer(const Request *request, const char *key, int64_t min, int64_t max,
                       int64_t *number, Error *error);
bool parameter_real(const Request *request, const char *key, double min, double max, double *number,
                    Error *error);

/* A page's `next`: null without a cursor, or else what parameter_filter reads as `cursor`. */
json_t *cursor_to_json(const Cursor *cursor);

/* Reads camera, label, zone, since, until, min_confidence and cursor. Sets all of the filter, which
 * on success is for filter_clear. */
bool parameter_filter(const Request *request, Filter *filter, Error *error);
