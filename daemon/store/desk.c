#include "daemon/store/desk.h"

enum { NANOSECONDS_PER_MICROSECOND = 1000 };

void desk_wait(Desk *desk, int64_t deadline)
{
    int64_t left = deadline - g_get_monotonic_time();
    if (deadline == NEVER)
        uv_cond_wait(&desk->changed, &desk->lock);
    else if (left > 0)
        uv_cond_timedwait(&desk->changed, &desk->lock,
                          (uint64_t)left * NANOSECONDS_PER_MICROSECOND);
}

void desk_finish(Desk *desk, Task *task, const Error *failure)
{
    task->failed = failure != NULL;
    if (failure)
        task->failure = *failure;
    g_queue_push_tail(&desk->finished, task);
    uv_async_send(desk->wake);
}
