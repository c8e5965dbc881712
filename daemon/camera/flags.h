/* What an operator has switched off on one camera. Each flag that is set is an empty file in the
 * camera's folder, so it cannot be damaged, and clearing it works on a full disk. For the loop's
 * thread. */
#pragma once

#include <stdbool.h>

#include "daemon/util/work_queue.h"

typedef enum { FLAG_LEARNING_PAUSED, FLAG_DETECTION_OFF, FLAG_COUNT } CameraFlag;

typedef struct {
    char *folder;
    WorkQueue *work_queue;
    bool set[FLAG_COUNT];
} CameraFlags;

/* Reads them from the folder, and logs those that are set. Borrows the work queue. */
void flags_init(CameraFlags *flags, const char *folder, WorkQueue *work_queue);
void flags_clear(CameraFlags *flags);

/* Takes effect at once. The work queue writes it down, and logs a failure. */
void flags_set(CameraFlags *flags, CameraFlag which, bool set);
