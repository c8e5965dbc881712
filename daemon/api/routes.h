/* The routes of the HTTP API, which docs/api.md and proto/openapi.json describe. */
#pragma once

#include "daemon/http/route.h"

/* As route_find takes them. Their context is the Daemon. */
extern const Route API_ROUTES[];
