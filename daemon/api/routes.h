/* The routes of the HTTP API, which docs/api.md describes. Their context is the Daemon. */
#pragma once

#include "daemon/api/api.h"
#include "daemon/http/server.h"

extern const Route SERVICE_ROUTES[], CAMERA_ROUTES[], EVENT_ROUTES[], SESSION_ROUTES[],
    LIVE_ROUTES[], DEEPSTACK_ROUTES[], PAGE_ROUTES[];

/* All of those, ended by NULL. */
extern const Route *const API_ROUTES[];

Fleet *fleet_of(const Request *request);
const Services *services_of(const Request *request);

/* {"cameras"} */
json_t *fleet_to_json(const Fleet *fleet);

Reply no_such_camera(const Request *request);
Reply bad_request(const Error *error);
Reply not_stored(const Error *error);
