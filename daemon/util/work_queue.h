/* A thread for jobs that are too slow for the loop, such as a durable write or a model's update. It
 * runs them one at a time and in order. All of these are for the loop's thread. */
#pragma once

#include <uv.h>

#include "base/error.h"

typedef struct WorkQueue WorkQueue;

/* A job begins only after the one before has been finished. */
typedef struct {
    void (*work)(void *data);   /* off the loop; may be NULL */
    void (*finish)(void *data); /* then on it */
    void *data;
} Job;

typedef enum { PRIORITY_NORMAL, PRIORITY_LOW } Priority;

/* The name is the thread's. Sends `wake` when work_queue_poll has something to do. */
WorkQueue *work_queue_new(const char *name, Priority priority, uv_async_t *wake, Error *error);

/* Drains it first. Accepts NULL. */
void work_queue_free(WorkQueue *queue);

/* Never finishes the job before it returns. */
void work_queue_send(WorkQueue *queue, Job job);

/* Whether any job has yet to begin. */
bool work_queue_has_waiting(const WorkQueue *queue);

void work_queue_poll(WorkQueue *queue);

/* Waits until every job has been finished. */
void work_queue_drain(WorkQueue *queue);
