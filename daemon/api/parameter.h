/* A request's query parameters. Each leaves its target alone when it is absent, and its message
 * begins with the key. */
#pragma once

#include "daemon/http/server.h"

/* From 1 to `max`. */
bool parameter_integer(const Request *request, const char *key, int64_t max, int64_t *number,
                       Error *error);

bool parameter_confidence(const Request *request, const char *key, double *number, Error *error);

bool parameter_time(const Request *request, const char *key, int64_t *time, Error *error);
