/* One update of a camera's model, or a rollback, reset or correction, as work for the learner's
 * thread. It sleeps while the analysis threads are crowded. */
#pragma once

#include "daemon/camera/analysis_pool.h"
#include "daemon/camera/update_history.h"
#include "pipeline/pipeline.h"

typedef struct {
    bool succeeded;
    UpdateRecord record; /* with only its CPU time, if it did not */
    Error error;         /* likewise */
} UpdateResult;

typedef struct {
    const AnalysisPool *pool;
    Pipeline *pipeline;
    const UpdateHistory *history;
    LearnerCommand command;
    atomic_bool cancel;  /* set by the loop while the job polls it */
    int64_t turn_ends;   /* monotonic microseconds; the job's own */
    UpdateResult result; /* starts with the count of frames */
} LearnerJob;

void learner_job_run(LearnerJob *job);
