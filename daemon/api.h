/* The routes of the HTTP API, which docs/api.md describes. */
#pragma once

#include "daemon/http.h"

/* Their context is the Daemon. */
extern const Route API_ROUTES[];
