/* What the routes' handlers share. A request's context is the Daemon. */
#pragma once

#include "daemon/api/api.h"
#include "daemon/http/server.h"
#include "daemon/store/query.h"

CameraSet *camera_set_of(const Request *request);
const Services *services_of(const Request *request);

/* {"cameras"} */
json_t *camera_set_to_json(const CameraSet *camera_set);

Reply no_such_camera(const Request *request);
Reply not_stored(const Error *error);

/* A request's query parameters. Each leaves its target alone when it is absent, and its message
 * begins with the key. */

bool parameter_integer(const Request *request, const char *key, int64_t min, int64_t max,
                       int64_t *number, Error *error);
bool parameter_real(const Request *request, const char *key, double min, double max, double *number,
                    Error *error);

/* A page's `next`: null without a cursor, or else what parameter_filter reads as `cursor`. */
json_t *cursor_to_json(const Cursor *cursor);

/* Reads camera, label, zone, since, until, min_confidence and cursor. Sets all of the filter, which
 * on success is for filter_clear. */
bool parameter_filter(const Request *request, Filter *filter, Error *error);
