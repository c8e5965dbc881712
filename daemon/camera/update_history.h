/* One camera's latest updates, as the API shows them. They are also lines of a file beside its
 * learned state, appended without a sync to spare flash, so only a power cut loses any. */
#pragma once

#include "proto/json.h"

enum { UPDATES_KEPT = 100 };

typedef struct {
    char *path;
    int64_t count;  /* of all that there have been */
    json_t *recent; /* newest first */
} UpdateHistory;

/* Waits on the disk. Skips lines that are damaged. */
void update_history_read(UpdateHistory *history, const char *folder);
void update_history_clear(UpdateHistory *history);

/* Each update is first written, on any thread, and then added. A failure to write is left for the
 * checkpoint beside it to report. */
void update_history_write(const UpdateHistory *history, const UpdateRecord *update);
void update_history_add(UpdateHistory *history, const UpdateRecord *update);
