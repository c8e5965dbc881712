/* The one low-priority thread on which every camera's updates run, one at a time. All of these are
 * for the loop's thread, and only learner_thread_free and learner_thread_await wait. */
#pragma once

#include <uv.h>

#include "daemon/camera/analysis_pool.h"
#include "pipeline/pipeline.h"

typedef struct LearnerThread LearnerThread;

typedef struct {
    bool succeeded;
    UpdateReport report; /* if it did */
    Error error;         /* if not */
    double cpu_seconds;
} UpdateResult;

/* Gives way to the pool, which must outlive it. Sends `wake` whenever an update ends. */
LearnerThread *learner_thread_new(const AnalysisPool *pool, uv_async_t *wake, Error *error);

/* Cancels a running update and waits for it. Accepts NULL. */
void learner_thread_free(LearnerThread *learner);

/* Starts an update. The one before must have been collected, and the pipeline must last until this
 * one is. */
void learner_thread_begin(LearnerThread *learner, Pipeline *pipeline, LearnerCommand command);

/* Asks the update to end early. It still has to be collected. */
void learner_thread_cancel(LearnerThread *learner);

/* True once for each update, when it has ended. */
bool learner_thread_collect(LearnerThread *learner, UpdateResult *lesson);

/* Collects the update that was begun, however long that takes. */
void learner_thread_await(LearnerThread *learner, UpdateResult *lesson);
