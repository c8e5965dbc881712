/* What an operator has switched off or set on one camera, as files in the camera's folder. A flag
 * that is set is an empty file, so it cannot be damaged, and clearing it works on a full disk. For
 * the loop's thread. */
#pragma once

#include <stdbool.h>

#include "daemon/util/work_queue.h"

typedef enum { FLAG_LEARNING_PAUSED, FLAG_DETECTION_OFF, FLAG_DISARMED, FLAG_COUNT } CameraFlag;

typedef struct {
    char *folder;
    WorkQueue *work_queue;
    bool set[FLAG_COUNT];
    int interval, replaced_interval; /* the operator's, and the configuration's then; or equal */
    Error *errors[FLAG_COUNT + 1];   /* of each flag's last write, then the interval's; counted */
} CameraFlags;

/* Reads them from the folder, and logs those that are set. Borrows the work queue. */
void flags_init(CameraFlags *flags, const char *folder, WorkQueue *work_queue);
void flags_clear(CameraFlags *flags);

/* Takes effect at once. The work queue writes it down, and logs a failure. */
void flags_set(CameraFlags *flags, CameraFlag which, bool set);

/* The update interval: the operator's, until the configured one changes. */
int flags_interval(CameraFlags *flags, int configured);

/* Likewise stored. Call flags_interval first. */
void flags_set_interval(CameraFlags *flags, int interval);

/* Why a restart would undo a change, or NULL. */
const char *flags_error(const CameraFlags *flags);
