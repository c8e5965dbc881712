/* One change to a camera's corrections, from the request to the answer. The clerk cuts the sample
 * and writes the file, and only then is the change adopted and acknowledged. For the loop's thread.
 */
#pragma once

#include "daemon/fleet.h"
#include "daemon/http/server.h"

/* Adds a correction of this side, time and box, from the camera's reel. */
Reply amendment_add(const Request *request, Fleet *fleet, Camera *camera, Correction wish);

/* Takes one back. */
Reply amendment_remove(const Request *request, Fleet *fleet, Camera *camera, int64_t id);
