#include "teacher/query_slot.h"

#include <glib.h>
#include <stdatomic.h>

#include "base/thread.h"

/* A slot's state is the QueryPriority of what waits in it, or one of these. */
enum { RUNNING = QUERY_NEWCOMER + 1, ANSWERED };

struct QuerySlot {
    Network *network;
    /* Settles whether the teacher takes a query that waits, or the analysis side withdraws it. The
     * rest is the teacher's while RUNNING, and otherwise the analysis side's. */
    atomic_int state;
    Query query;
    Answer answer;
    _Atomic int64_t answers, cpu_microseconds;
};

QuerySlot *query_slot_new(Network *network)
{
    QuerySlot *slot = g_atomic_rc_box_new0(QuerySlot);
    slot->network = network_keep(network);
    return slot;
}

QuerySlot *query_slot_keep(QuerySlot *slot)
{
    return g_atomic_rc_box_acquire(slot);
}

static void clear_slot(void *data)
{
    QuerySlot *slot = data;
    crop_clear(&slot->query.crop);
    network_release(slot->network);
}

void query_slot_release(QuerySlot *slot)
{
    if (slot)
        g_atomic_rc_box_release_full(slot, clear_slot);
}

const Answer *query_slot_collect(QuerySlot *slot)
{
    int answered = ANSWERED;
    return atomic_compare_exchange_strong(&slot->state, &answered, QUERY_NONE) ? &slot->answer
                                                                               : NULL;
}

Query *query_slot_open(QuerySlot *slot)
{
    int state = atomic_load(&slot->state);
    bool opened =
        state < RUNNING && atomic_compare_exchange_strong(&slot->state, &state, QUERY_NONE);
    return opened ? &slot->query : NULL;
}

void query_slot_submit(QuerySlot *slot, QueryPriority priority)
{
    atomic_store(&slot->state, (int)priority);
}

QueryPriority query_slot_priority(const QuerySlot *slot)
{
    int state = atomic_load(&slot->state);
    return state < RUNNING ? (QueryPriority)state : QUERY_NONE;
}

bool query_slot_serve(QuerySlot *slot, Error *error)
{
    int waiting = (int)query_slot_priority(slot);
    if (waiting == QUERY_NONE || !atomic_compare_exchange_strong(&slot->state, &waiting, RUNNING))
        return true;
    double start = thread_cpu_seconds();
    bool answered = network_detect(slot->network, &slot->query, &slot->answer, error);
    atomic_fetch_add(&slot->cpu_microseconds,
                     (int64_t)((thread_cpu_seconds() - start) * G_USEC_PER_SEC));
    atomic_fetch_add(&slot->answers, answered);
    atomic_store(&slot->state, answered ? ANSWERED : QUERY_NONE);
    return answered;
}

int64_t query_slot_answers(const QuerySlot *slot)
{
    return atomic_load(&slot->answers);
}

double query_slot_cpu_seconds(const QuerySlot *slot)
{
    return (double)atomic_load(&slot->cpu_microseconds) / G_USEC_PER_SEC;
}
