/* What an operator has switched off on one camera. Each switch that is set is an empty file in the
 * camera's folder, so it cannot be damaged, and clearing it works on a full disk. For the loop's
 * thread. */
#pragma once

#include <stdbool.h>

#include "daemon/util/work_queue.h"

typedef enum { SWITCH_LEARNING_PAUSED, SWITCH_DETECTION_OFF, SWITCHES } Switch;

typedef struct {
    char *folder;
    WorkQueue *work_queue;
    bool set[SWITCHES];
} Switches;

/* Reads them from the folder, and logs those that are set. Borrows the work queue. */
void switches_init(Switches *switches, const char *folder, WorkQueue *work_queue);
void switches_clear(Switches *switches);

/* Takes effect at once. The work queue writes it down, and logs a failure. */
void switches_set(Switches *switches, Switch which, bool set);
