/* Runs jobs that are too slow for the loop, such as a durable write, one at a time and in order.
 * It has a thread only while it has an job. All of these are for the loop's thread. */
#pragma once

#include <uv.h>

typedef struct WorkQueue WorkQueue;

/* An job begins only after the one before has been finished. */
typedef struct {
    void (*work)(void *data);   /* off the loop */
    void (*finish)(void *data); /* then on it */
    void *data;
} Job;

/* Sends `wake` when work_queue_poll has something to do. */
WorkQueue *work_queue_new(uv_async_t *wake);

/* The same, but its thread gives way to the others. */
WorkQueue *work_queue_new_low_priority(uv_async_t *wake);

/* Drains it first. */
void work_queue_free(WorkQueue *work_queue);

/* Never finishes the job before it returns. */
void work_queue_send(WorkQueue *work_queue, Job job);

void work_queue_poll(WorkQueue *work_queue);

/* Waits until every job has been finished. */
void work_queue_drain(WorkQueue *work_queue);
