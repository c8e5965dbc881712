/* The thread that answers questions, one at a time. The write-ahead log lets it read while the
 * writer commits. */
#include "daemon/store/desk.h"

/* For the commit of what a read would like to see. After that it makes do with what there is. */
enum { PATIENCE_MICROSECONDS = G_USEC_PER_SEC };

/* Lets go of the lock meanwhile. */
static void read_for(Desk *desk, Task *task)
{
    Database *view = desk->view;
    desk->reading = true;
    uv_mutex_unlock(&desk->lock);

    Error error;
    bool more, succeeded;
    do {
        database_begin(view);
        more = task->job.work(view, task->job.data);
        succeeded = database_end(view, &error);
    } while (succeeded && more);

    uv_mutex_lock(&desk->lock);
    desk->reading = false;
    desk->damaged = database_is_damaged(view);
    desk_finish(desk, task, succeeded ? NULL : &error);
    if (desk->hushed || desk->damaged)
        uv_cond_broadcast(&desk->changed);
}

/* When the first task may begin. */
static int64_t next_read_at(Desk *desk)
{
    const Task *task = g_queue_peek_head(&desk->reads);
    if (!task || desk->hushed || desk->damaged || desk->configured)
        return NEVER;
    bool worth_waiting = task->ticket > desk->settled && !*desk->trouble.message;
    return worth_waiting ? task->queued_at + PATIENCE_MICROSECONDS : 0;
}

void *reader_run(void *data)
{
    Desk *desk = data;
    uv_mutex_lock(&desk->lock);
    while (!desk->stopping) {
        int64_t due = next_read_at(desk);
        if (due > g_get_monotonic_time())
            desk_wait(desk, due);
        else if (desk->view)
            read_for(desk, g_queue_pop_head(&desk->reads));
        else
            desk_finish(desk, g_queue_pop_head(&desk->reads), &desk->trouble);
    }
    uv_mutex_unlock(&desk->lock);
    return NULL;
}
