/* One camera's query and its answer, passed between the analysis side and the teacher without a
 * lock. A query that the teacher has not begun can be replaced, so that however long a camera waits
 * for its turn, the answer is about a recent frame.
 *
 * A slot counts its references, since a teacher that hangs may hold it after the camera has gone.
 */
#pragma once

#include "teacher/network.h"

typedef struct QuerySlot QuerySlot;

typedef enum {
    QUERY_NONE,
    QUERY_CROWD,    /* of a camera whose pedestrians the cascade sees well */
    QUERY_ROUTINE,  /* about what is tracked already, or the whole picture */
    QUERY_NEWCOMER, /* an alert may be waiting for it */
} QueryPriority;

/* Keeps the network. */
QuerySlot *query_slot_new(Network *network);
QuerySlot *query_slot_keep(QuerySlot *slot);

/* Accepts NULL. */
void query_slot_release(QuerySlot *slot);

/* ---- The analysis side ---- */

/* The answer to the last query, once; otherwise NULL. Valid until the next query_slot_submit. */
const Answer *query_slot_collect(QuerySlot *slot);

/* The query to fill, after withdrawing any that waits. NULL if the teacher has begun that. */
Query *query_slot_open(QuerySlot *slot);

/* After query_slot_open. QUERY_NONE leaves the slot empty. */
void query_slot_submit(QuerySlot *slot, QueryPriority priority);

/* ---- The teacher's side ---- */

/* Of the query that waits. Any thread. */
QueryPriority query_slot_priority(const QuerySlot *slot);

/* Answers the query that waits, if it still does. A failure leaves the slot empty. */
bool query_slot_serve(QuerySlot *slot, Error *error);

/* How many it has answered, and the CPU time that they took. Any thread. */
int64_t query_slot_answers(const QuerySlot *slot);
double query_slot_cpu_seconds(const QuerySlot *slot);
