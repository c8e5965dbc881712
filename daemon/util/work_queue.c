#include "daemon/util/work_queue.h"

#include <glib.h>

#include "base/thread.h"
#include "daemon/util/priority.h"

struct WorkQueue {
    uv_async_t *wake;
    Priority priority;
    pthread_t thread;
    GQueue waiting;
    Job *running;
    uv_sem_t begun, worked; /* pass `running` to the thread and back; NULL ends the thread */
};

static void *run_jobs(void *data)
{
    WorkQueue *queue = data;
    if (queue->priority == PRIORITY_LOW)
        priority_lower();
    for (uv_sem_wait(&queue->begun); queue->running; uv_sem_wait(&queue->begun)) {
        if (queue->running->work)
            queue->running->work(queue->running->data);
        uv_sem_post(&queue->worked);
        uv_async_send(queue->wake);
    }
    return NULL;
}

static void destroy(WorkQueue *queue)
{
    uv_sem_destroy(&queue->worked);
    uv_sem_destroy(&queue->begun);
    g_free(queue);
}

WorkQueue *work_queue_new(const char *name, Priority priority, uv_async_t *wake, Error *error)
{
    WorkQueue *queue = g_new(WorkQueue, 1);
    *queue = (WorkQueue){.wake = wake, .priority = priority};
    uv_sem_init(&queue->begun, 0);
    uv_sem_init(&queue->worked, 0);
    if (thread_start(&queue->thread, name, run_jobs, queue, error))
        return queue;
    destroy(queue);
    return NULL;
}

void work_queue_free(WorkQueue *queue)
{
    if (!queue)
        return;
    work_queue_drain(queue);
    uv_sem_post(&queue->begun);
    pthread_join(queue->thread, NULL);
    destroy(queue);
}

static void begin_next(WorkQueue *queue)
{
    queue->running = g_queue_pop_head(&queue->waiting);
    if (queue->running)
        uv_sem_post(&queue->begun);
}

static void finish_running(WorkQueue *queue)
{
    queue->running->finish(queue->running->data);
    g_free(queue->running);
    begin_next(queue);
}

void work_queue_send(WorkQueue *queue, Job job)
{
    g_queue_push_tail(&queue->waiting, g_memdup2(&job, sizeof job));
    if (!queue->running)
        begin_next(queue);
}

bool work_queue_has_waiting(const WorkQueue *queue)
{
    return queue->waiting.length > 0;
}

void work_queue_poll(WorkQueue *queue)
{
    if (uv_sem_trywait(&queue->worked) == 0)
        finish_running(queue);
}

void work_queue_drain(WorkQueue *queue)
{
    while (queue->running) {
        uv_sem_wait(&queue->worked);
        finish_running(queue);
    }
}
