#include "daemon/util/work_queue.h"

#include <glib.h>
#include <stdatomic.h>

#include "base/thread.h"
#include "daemon/util/priority.h"

struct WorkQueue {
    uv_async_t *wake;
    GQueue waiting;
    Job *running;
    pthread_t thread;
    bool threaded, low_priority;
    atomic_bool worked; /* set by the thread while the loop polls it */
};

WorkQueue *work_queue_new(uv_async_t *wake)
{
    WorkQueue *work_queue = g_new0(WorkQueue, 1);
    work_queue->wake = wake;
    return work_queue;
}

WorkQueue *work_queue_new_low_priority(uv_async_t *wake)
{
    WorkQueue *work_queue = work_queue_new(wake);
    work_queue->low_priority = true;
    return work_queue;
}

void work_queue_free(WorkQueue *work_queue)
{
    work_queue_drain(work_queue);
    g_free(work_queue);
}

static void run_job(WorkQueue *work_queue)
{
    work_queue->running->work(work_queue->running->data);
    atomic_store(&work_queue->worked, true);
    uv_async_send(work_queue->wake);
}

static void *run_thread(void *data)
{
    WorkQueue *work_queue = data;
    if (work_queue->low_priority)
        priority_lower();
    run_job(work_queue);
    return NULL;
}

/* With no thread to be had, the loop does the work itself. */
static void begin_next(WorkQueue *work_queue)
{
    work_queue->running = g_queue_pop_head(&work_queue->waiting);
    if (!work_queue->running)
        return;
    work_queue->threaded =
        thread_start(&work_queue->thread, "egret-clerk", run_thread, work_queue, &(Error){""});
    if (!work_queue->threaded)
        run_job(work_queue);
}

static void finish_running(WorkQueue *work_queue)
{
    if (work_queue->threaded)
        pthread_join(work_queue->thread, NULL);
    atomic_store(&work_queue->worked, false);
    work_queue->running->finish(work_queue->running->data);
    g_free(work_queue->running);
    begin_next(work_queue);
}

void work_queue_send(WorkQueue *work_queue, Job job)
{
    g_queue_push_tail(&work_queue->waiting, g_memdup2(&job, sizeof job));
    if (!work_queue->running)
        begin_next(work_queue);
}

void work_queue_poll(WorkQueue *work_queue)
{
    if (atomic_load(&work_queue->worked))
        finish_running(work_queue);
}

void work_queue_drain(WorkQueue *work_queue)
{
    while (work_queue->running)
        finish_running(work_queue);
}
