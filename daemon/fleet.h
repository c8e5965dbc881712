/* All the cameras, and the threads that they share. Cameras take turns at the learner.
 * For the loop's thread. Applying, stopping and freeing wait on the disk. */
#pragma once

#include "daemon/camera/camera.h"
#include "daemon/clerk.h"

typedef struct Fleet Fleet;

/* Sends `wake` when fleet_poll has something to do. */
Fleet *fleet_new(Herald *herald, uv_async_t *wake, Error *error);

/* Stops the cameras without waiting, and leaves them listed. Poll it no more. */
void fleet_end_events(Fleet *fleet);

/* Finishes the clerk's errands, and asks all cameras to leave. */
void fleet_stop(Fleet *fleet);

/* Accepts NULL. */
void fleet_free(Fleet *fleet);

/* Makes the cameras those of the plan, and disturbs no more of them than that takes. On failure
 * all run on as they were. The plan need not outlast the call. */
bool fleet_apply(Fleet *fleet, const Plan *plan, ReloadSummary *changes, Error *error);

/* Takes in results and finished updates, and begins the next update that is due. */
void fleet_poll(Fleet *fleet);

/* False while detection is stuck. Offline cameras do not count against it. */
bool fleet_is_healthy(Fleet *fleet);

/* In the order of the configuration; NULL past the last. */
Camera *fleet_camera(const Fleet *fleet, int index);

/* NULL if there is none. */
Camera *fleet_find(const Fleet *fleet, const char *name);

/* Its errands may use a camera: they are all finished before one leaves. */
Clerk *fleet_clerk(Fleet *fleet);

/* Pausing also cancels the camera's running update. */
void fleet_pause(Fleet *fleet, Camera *camera, bool paused);

/* Until the next reload. */
void fleet_set_interval(Fleet *fleet, Camera *camera, int update_interval);

/* Has a rollback or reset done before any update. False if the camera has one waiting already. */
bool fleet_ask(Fleet *fleet, Camera *camera, Chore chore);
