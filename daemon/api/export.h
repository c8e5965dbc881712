/* Answers a request for a camera's model with what it has learned. For the loop's thread. */
#pragma once

#include "daemon/fleet.h"
#include "daemon/http/server.h"

/* The clerk packs the file, and the answer comes later. */
Reply export_camera(const Request *request, Fleet *fleet, Camera *camera);
