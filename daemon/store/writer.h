/* The store's writing thread, and the state that it shares with the loop and the reading thread. It
 * works in short turns, each of which commits the pending batch before it does a time slice of
 * anything else, and it sleeps while nothing is due. Private to the store. */
#pragma once

#include <uv.h>

#include "daemon/store/job.h"
#include "daemon/store/retention.h"
#include "daemon/store/write_batch.h"

/* As a monotonic time. */
#define NEVER INT64_MAX

typedef struct {
    StoreJob job;
    int64_t queued_at; /* monotonic */
    CommitSeq seq;     /* that a read would like to see */
    bool failed;
    Error error;
} QueuedJob;

/* Times are monotonic microseconds. Nobody touches the disk while holding the lock. */
typedef struct {
    uv_async_t *wake;
    uv_mutex_t lock; /* guards all of the rest */
    uv_cond_t changed;

    /* From the loop. */
    char *folder;
    StoreLimits limits;
    bool configured; /* since the writer last looked */
    bool stopping;
    WriteBatch *pending;
    int64_t commit_at; /* NEVER while nothing is pending */
    CommitSeq issued;
    GQueue reads, writes; /* of QueuedJob */

    /* To the loop. */
    CommitSeq taken;              /* the last that the writer has taken */
    CommitSeq settled;            /* the last that it has committed, or failed with */
    CommitSeq committed;          /* the last that it has committed */
    GQueue finished, undelivered; /* of QueuedJob and Undelivered */
    Error error;                  /* the writer's; empty while all is well */
    int64_t deletions;            /* see store_deletions */
    int64_t writing_since;        /* NEVER while the writer sleeps */

    /* Between the threads. The reader begins nothing while it is paused. Once it has also stopped
     * reading, the writer may empty the log or replace this connection. */
    Database *read_connection; /* NULL while there is no file, and then there is an error */
    bool reader_paused, reading;
    bool damaged; /* so the reader has found */
} StoreState;

/* These are for the holder of the lock. */

/* Until something has changed, or the deadline; or sooner. */
void store_state_wait(StoreState *state, int64_t deadline);

/* Hands a job back to the loop. The error may be NULL. */
void store_state_finish(StoreState *state, QueuedJob *queued, const Error *error);

/* The thread. Takes the StoreState, and returns once that is stopping. */
void *writer_run(void *data);
