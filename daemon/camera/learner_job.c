#include "daemon/camera/learner_job.h"

#include <glib.h>

#include "base/thread.h"
#include "base/yield.h"

/* In microseconds. A low priority does not keep frames from queueing on one core while an update
 * has the other, so the learner also sleeps while the analysis pool is crowded. If that goes on, it
 * takes a turn regardless, and so gets up to a tenth of a core. */
enum { CROWDED_POLL = 500, LONGEST_WAIT = 18000, FORCED_TURN = 2000 };

static void wait_while_crowded(void *data)
{
    LearnerJob *job = data;
    if (!analysis_pool_is_crowded(job->pool) || g_get_monotonic_time() < job->turn_ends)
        return;
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT;
    while (analysis_pool_is_crowded(job->pool) && !atomic_load(&job->cancel)) {
        if (g_get_monotonic_time() >= deadline) {
            job->turn_ends = g_get_monotonic_time() + FORCED_TURN;
            return;
        }
        g_usleep(CROWDED_POLL);
    }
}

void learner_job_run(LearnerJob *job)
{
    thread_yield_hook = (YieldHook){wait_while_crowded, job};
    UpdateResult *result = &job->result;
    double start = thread_cpu_seconds();
    result->succeeded = pipeline_update(job->pipeline, job->command, &job->cancel,
                                        &result->record.report, &result->error);
    result->record.cpu_seconds = thread_cpu_seconds() - start;
    result->record.time = g_get_real_time();
    if (result->succeeded)
        update_history_write(job->history, &result->record);
}
