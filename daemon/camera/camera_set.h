/* All the cameras, and the threads that they share. Cameras take turns at the learner.
 * For the loop's thread. Only stopping and freeing wait on the disk. */
#pragma once

#include "daemon/camera/camera.h"
#include "daemon/camera/view_registry.h"
#include "daemon/util/work_queue.h"

typedef struct CameraSet CameraSet;

/* Sends `wake` when camera_set_poll has something to do. */
CameraSet *camera_set_new(EventBus *bus, uv_async_t *wake, Error *error);

/* Stops the cameras without waiting, and leaves them listed. Poll it no more. */
void camera_set_end_events(CameraSet *set);

/* Fails a configuration that waits, finishes the jobs and commands, and asks all cameras to leave.
 */
void camera_set_stop(CameraSet *set);

/* Accepts NULL. */
void camera_set_free(CameraSet *set);

/* Has a summary, or else an error. */
typedef void (*ReloadDone)(void *data, const ReloadSummary *summary, const Error *error);

/* Makes the cameras those of the configuration, and disturbs no more of them than that takes. They
 * run on while the disk is read, and on failure stay as they were. `done` is called later, and
 * there may be no other call until then. Borrows the configuration until another has succeeded.
 * Takes over the registry of its storage folder, or NULL if that is the same as before. */
void camera_set_apply(CameraSet *set, const LoadedConfig *loaded, ViewRegistry *registry,
                      ReloadDone done, void *data);

/* At start-up, waits until `done` has been called. */
void camera_set_wait(CameraSet *set);

/* Takes in results and finished updates, and begins the next update that is due. */
void camera_set_poll(CameraSet *set);

/* False while detection is stuck. Offline cameras do not count against it. */
bool camera_set_is_healthy(CameraSet *set);

/* As analysis_pool_is_behind. */
bool camera_set_is_behind(const CameraSet *set);

/* In the order of the configuration; NULL past the last. */
Camera *camera_set_at(const CameraSet *set, int index);

/* NULL if there is none. */
Camera *camera_set_find(const CameraSet *set, const char *name);

/* {"cameras"} */
json_t *camera_set_to_json(const CameraSet *set);

/* Its jobs may use a camera: they are all finished before one leaves. */
WorkQueue *camera_set_work_queue(CameraSet *set);

/* Pausing also cancels the camera's running update. */
void camera_set_pause(CameraSet *set, Camera *camera, bool paused);

/* Until the next reload. */
void camera_set_set_interval(CameraSet *set, Camera *camera, int update_interval);

/* Has a rollback or reset done before any update. False if the camera has one waiting already.
 * `done` is finished once it is on the disk. */
bool camera_set_queue_command(CameraSet *set, Camera *camera, LearnerCommand command, Job done);
