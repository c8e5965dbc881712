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

/* Is given the reply that the corrections route would have made. */
typedef struct {
    void (*call)(void *data, Reply reply);
    void *data;
} Sequel;

/* Sees to it that the camera has one correction of the event's snapshot if the event is a false
 * positive, and none if it is not. Without a picture it tries the reel. The sequel comes later. */
void amendment_follow_mark(Fleet *fleet, Camera *camera, const Event *event, Sequel sequel);
