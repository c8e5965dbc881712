/* What the loop, the writer and the reader share. Private to the store. */
#pragma once

#include "daemon/store/store.h"
#include "daemon/store/write_batch.h"

/* As a monotonic time. */
#define NEVER INT64_MAX

typedef struct {
    StoreJob job;
    int64_t queued_at; /* monotonic */
    CommitSeq ticket;  /* that a read would like to see */
    bool failed;
    Error failure;
} Task;

/* Times are monotonic microseconds. Nobody touches the disk while holding the lock. */
typedef struct {
    uv_async_t *wake;
    uv_mutex_t lock; /* guards all of the rest */
    uv_cond_t changed;

    /* From the loop. */
    char *folder;
    Limits limits;
    bool configured; /* since the writer last looked */
    bool stopping;
    WriteBatch *backlog;
    int64_t commit_at; /* NEVER while the backlog is empty */
    CommitSeq issued;
    GQueue reads, writes; /* of Task */

    /* To the loop. */
    CommitSeq taken, settled; /* the last that has left the backlog, and been committed or failed */
    GQueue finished, orphans; /* of Task and Event */
    Error trouble;            /* the writer's; empty while all is well */
    int64_t writing_since;    /* NEVER while the writer rests */

    /* Between the threads. The reader begins nothing while it is hushed. Once it has also stopped
     * reading, the writer may empty the log or replace the view. */
    Database *view; /* NULL while there is no file, and then there is trouble */
    bool hushed, reading;
    bool damaged; /* so the reader has found */
} StoreState;

/* These are for the holder of the lock. */

/* Until something has changed, or the deadline; or sooner. */
void store_state_wait(StoreState *store_state, int64_t deadline);

/* Hands a task back to the loop. The failure may be NULL. */
void store_state_finish(StoreState *store_state, Task *task, const Error *failure);

/* The threads. Each takes the Store state, and returns once it is stopping. */
void *writer_run(void *data);
void *reader_run(void *data);
