/* The thread that answers questions, one at a time. The write-ahead log lets it read while the
 * writer commits. */
#include "daemon/store/desk.h"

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

void *reader_run(void *data)
{
    Desk *desk = data;
    uv_mutex_lock(&desk->lock);
    while (!desk->stopping) {
        bool must_wait = desk->hushed || desk->damaged || desk->configured;
        Task *task = must_wait ? NULL : g_queue_pop_head(&desk->reads);
        if (!task)
            desk_wait(desk, NEVER);
        else if (desk->view)
            read_for(desk, task);
        else
            desk_finish(desk, task, &desk->trouble);
    }
    uv_mutex_unlock(&desk->lock);
    return NULL;
}
