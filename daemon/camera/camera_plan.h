/* What it takes to go from the running cameras to those of a configuration: which view each has,
 * which can run on, and which must be made. For the loop's thread, but for camera_plan_make. */
#pragma once

#include "daemon/camera/camera.h"
#include "daemon/camera/view_registry.h"

/* The arrays follow the configuration's cameras. */
typedef struct {
    const LoadedConfig *loaded;
    ViewClaim *claims;
    GPtrArray *folders;
    GPtrArray *cameras; /* NULL for each that has yet to be made */
    bool *is_new;
    ReloadSummary summary; /* but for those retuned */
    bool failed;
    Error error;
} CameraPlan;

/* Borrows the configuration and the running cameras. Touches no file. */
CameraPlan *camera_plan_new(const LoadedConfig *loaded, ViewRegistry *registry, GPtrArray *running);

/* With the new cameras that are still in it, none of which may have started. */
void camera_plan_free(CameraPlan *plan);

bool camera_plan_keeps(const CameraPlan *plan, const Camera *camera);

/* Makes the new cameras, which reads their folders, or sets `failed`. */
void camera_plan_make(CameraPlan *plan, EventBus *bus, WorkQueue *work_queue);
