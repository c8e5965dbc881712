/* Events, their pictures and past detections, in one SQLite file in the storage folder.
 *
 * All of these are for the loop's thread. The disk is touched only by the store's own two threads:
 * the writer, which commits what is queued in batches, and the reader. */
#pragma once

#include <uv.h>

#include "daemon/store/deliveries.h"
#include "daemon/store/job.h"
#include "daemon/store/retention.h"
#include "proto/crossings.h"
#include "proto/event.h"

typedef struct Store Store;

/* Touches no file before store_configure. Sends `wake` when a commit ends or store_poll has
 * something to do. */
Store *store_new(uv_async_t *wake);

/* Begins, takes new limits, or goes on in another folder. Failures show in store_error. */
void store_configure(Store *store, const char *folder, StoreLimits limits);

/* Waits until what is queued has been committed. Jobs that are left finish with a failure. */
void store_free(Store *store);

/* Finishes jobs, and logs a change of store_error. Call it each second too, to notice a hang. */
void store_poll(Store *store);

/* Why nothing is being written, or NULL while all is well. Lasts until the next store_poll. */
const char *store_error(const Store *store);

/* A start or an end is committed at once, and other changes within a second. */
CommitSeq store_put_event(Store *store, const EventMessage *message);

/* Whether it would outlast a kill, or its commit has failed. Waits for that until the monotonic
 * `deadline`, which on the running loop must be 0. */
bool store_is_settled(Store *store, CommitSeq seq, int64_t deadline);

bool store_has_committed(Store *store, CommitSeq seq);

/* The same for all the events that have been put. */
bool store_has_committed_events(Store *store);

/* A count that rises after events may have gone: by a deletion, or with the opening of a file. */
int64_t store_deletions(Store *store);

/* Committed within five seconds. The stamp's strings are interned. With an `event` that has been
 * put, which may be NULL, the detection is also a point of its path. */
void store_put_detection(Store *store, const FrameStamp *stamp, const Detection *detection,
                         const Event *event);

/* Committed within a second. */
CommitSeq store_put_crossings(Store *store, const Crossings *crossings);

/* Any thread may call this one. It is committed at once. The receiver's name is interned. */
void store_put_progress(Store *store, const char *receiver, const char *event_id,
                        Delivered delivered);

/* The next of what earlier runs left undelivered, or NULL; the caller frees it. An event that was
 * left open has been ended at its last detection. */
Undelivered *store_take_undelivered(Store *store);

/* For each of the two threads. */
enum { MAX_WAITING_JOBS = 64 };

/* False, and nothing will be called, if too many wait. Never finishes the job before it returns. */
bool store_submit(Store *store, StoreJob job);
