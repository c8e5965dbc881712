/* Decides what one camera asks the teacher, and when: motion that no track explains, a new track
 * before it is confirmed, a track that has gone stale, and now and then the whole picture. It never
 * waits for an answer. Serves one thread at a time, and allocates only when the picture grows. */
#pragma once

#include "detector/background.h"
#include "pipeline/queries/trust.h"
#include "teacher/query_slot.h"
#include "tracker/tracker.h"

typedef struct QueryScheduler QueryScheduler;

/* Borrows the network and the slot. With `adapts`, a small picture lowers `min_height`. NULL when
 * out of memory. */
QueryScheduler *query_scheduler_new(const Network *network, QuerySlot *slot, const Labels *labels,
                                    int min_height, bool adapts);
void query_scheduler_free(QueryScheduler *scheduler);

/* Begins a frame, with which the fast and the slow background have been compared. Gives the answer
 * that has come since the last, if any, until query_scheduler_ask. */
FrameAnswer *query_scheduler_begin(QueryScheduler *scheduler, const Background *recent,
                                   const Background *usual, double seconds);

/* Whether a query has gone unanswered for so long that tracks should not wait for the teacher. */
bool query_scheduler_is_overdue(const QueryScheduler *scheduler);

/* Ends the frame, through which the tracker has stepped. Leaves a query in the slot, if one is due.
 * False when out of memory. */
bool query_scheduler_ask(QueryScheduler *scheduler, const Frame *frame,
                         const Brightness *brightness, Tracker *tracker, TrustGrounds grounds);

const Trust *query_scheduler_trust(const QueryScheduler *scheduler);
