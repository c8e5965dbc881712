#include "daemon/store/store_internal.h"

enum { NANOSECONDS_PER_MICROSECOND = 1000 };

void store_state_wait(StoreState *store_state, int64_t deadline)
{
    int64_t left = deadline - g_get_monotonic_time();
    if (deadline == NEVER)
        uv_cond_wait(&store_state->changed, &store_state->lock);
    else if (left > 0)
        uv_cond_timedwait(&store_state->changed, &store_state->lock,
                          (uint64_t)left * NANOSECONDS_PER_MICROSECOND);
}

void store_state_finish(StoreState *store_state, Task *task, const Error *failure)
{
    task->failed = failure != NULL;
    if (failure)
        task->failure = *failure;
    g_queue_push_tail(&store_state->finished, task);
    uv_async_send(store_state->wake);
}
