/* One change to a camera's corrections, from the request to the answer. The work queue cuts the
 * sample and writes the file, and only then is the change adopted and acknowledged. For the loop's
 * thread.
 */
#pragma once

#include "daemon/camera/camera_set.h"
#include "daemon/http/server.h"

/* Adds a correction of this side, time and box, from the camera's recent frames. */
Reply amendment_add(const Request *request, CameraSet *camera_set, Camera *camera, Correction wish);

/* Takes one back. */
Reply amendment_remove(const Request *request, CameraSet *camera_set, Camera *camera, int64_t id);

/* Is given the reply that the corrections route would have made. */
typedef struct {
    void (*call)(void *data, Reply reply);
    void *data;
} Sequel;

/* Sees to it that the camera has one correction of the event's snapshot if the event is a false
 * positive, and none if it is not. Without a picture it tries the recent frames. The sequel comes
 * later. */
void amendment_follow_mark(CameraSet *camera_set, Camera *camera, const Event *event,
                           Sequel sequel);

/* An operator's word on an event. First the store marks the event, which also fixes its snapshot,
 * and then the camera's corrections follow the mark. Either step may safely be repeated. */

Reply feedback_post(const Request *request);
