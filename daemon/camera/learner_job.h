/* One update of a camera's model, or a rollback, reset or correction, as work for the learner's
 * thread. It sleeps while the analysis threads are crowded. */
#pragma once

#include "daemon/camera/analysis_pool.h"
#include "pipeline/pipeline.h"

typedef struct {
    bool succeeded;
    UpdateReport report; /* if it did */
    Error error;         /* if not */
    double cpu_seconds;
} UpdateResult;

typedef struct {
    const AnalysisPool *pool;
    Pipeline *pipeline;
    LearnerCommand command;
    atomic_bool cancel; /* set by the loop while the job polls it */
    int64_t turn_ends;  /* monotonic microseconds; the job's own */
    UpdateResult result;
} LearnerJob;

void learner_job_run(LearnerJob *job);
