/* What the routes' handlers share. A request's context is the Daemon. */
#pragma once

#include "daemon/api/api.h"
#include "daemon/http/server.h"

Fleet *fleet_of(const Request *request);
const Services *services_of(const Request *request);

/* {"cameras"} */
json_t *fleet_to_json(const Fleet *fleet);

Reply no_such_camera(const Request *request);
Reply not_stored(const Error *error);
