/* Replaces a camera's drawn zones. The disk is the clerk's work, so the answer comes late. */
#pragma once

#include "daemon/fleet.h"
#include "daemon/http/server.h"

/* {"camera", "zones"} */
Reply drawing_show(const Camera *camera);

/* Takes the zones over, which have passed zoning_check. */
Reply drawing_replace(const Request *request, Fleet *fleet, Camera *camera, GArray *drawn);
