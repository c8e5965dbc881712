#include "daemon/camera/learner_thread.h"

#include <glib.h>

#include "base/thread.h"
#include "base/yield.h"
#include "daemon/util/priority.h"

/* In microseconds. A low priority does not keep frames from queueing on one core while an update
 * has the other, so the learner also sleeps while the hot pool is crowded. If no lull comes it
 * takes a turn regardless, and so gets up to a tenth of a core. */
enum { LULL_POLL = 500, LONGEST_WAIT = 18000, FORCED_TURN = 2000 };

struct LearnerThread {
    pthread_t thread;
    const AnalysisPool *pool;
    int64_t turn_ends; /* monotonic microseconds; the thread's own */
    uv_async_t *wake;
    uv_sem_t begun; /* passes `pipeline` and `command` to the thread */
    Pipeline *pipeline;
    LearnerCommand command;
    UpdateResult lesson;
    uv_sem_t ended;       /* passes `lesson` back */
    atomic_bool cancel;   /* set by the loop while the update polls it */
    atomic_bool stopping; /* may be set while the thread is just waking for an update */
};

static void await_lull(void *data)
{
    LearnerThread *learner = data;
    if (!analysis_pool_is_crowded(learner->pool) || g_get_monotonic_time() < learner->turn_ends)
        return;
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT;
    while (analysis_pool_is_crowded(learner->pool) && !atomic_load(&learner->cancel)) {
        if (g_get_monotonic_time() >= deadline) {
            learner->turn_ends = g_get_monotonic_time() + FORCED_TURN;
            return;
        }
        g_usleep(LULL_POLL);
    }
}

static void *run_learner(void *data)
{
    LearnerThread *learner = data;
    priority_lower();
    thread_yield_hook = (YieldHook){await_lull, learner};

    for (;;) {
        uv_sem_wait(&learner->begun);
        if (atomic_load(&learner->stopping))
            return NULL;
        UpdateResult *lesson = &learner->lesson;
        double start = thread_cpu_seconds();
        lesson->succeeded = pipeline_update(learner->pipeline, learner->command, &learner->cancel,
                                            &lesson->report, &lesson->error);
        lesson->cpu_seconds = thread_cpu_seconds() - start;
        uv_sem_post(&learner->ended);
        uv_async_send(learner->wake);
    }
}

static void destroy(LearnerThread *learner)
{
    uv_sem_destroy(&learner->ended);
    uv_sem_destroy(&learner->begun);
    g_free(learner);
}

LearnerThread *learner_thread_new(const AnalysisPool *pool, uv_async_t *wake, Error *error)
{
    LearnerThread *learner = g_new0(LearnerThread, 1);
    learner->pool = pool;
    learner->wake = wake;
    uv_sem_init(&learner->begun, 0);
    uv_sem_init(&learner->ended, 0);
    if (thread_start(&learner->thread, "egret-learner", run_learner, learner, error))
        return learner;
    destroy(learner);
    return NULL;
}

void learner_thread_free(LearnerThread *learner)
{
    if (!learner)
        return;
    learner_thread_cancel(learner);
    atomic_store(&learner->stopping, true);
    uv_sem_post(&learner->begun);
    pthread_join(learner->thread, NULL);
    destroy(learner);
}

void learner_thread_begin(LearnerThread *learner, Pipeline *pipeline, LearnerCommand command)
{
    learner->command = command;
    learner->pipeline = pipeline;
    atomic_store(&learner->cancel, false);
    uv_sem_post(&learner->begun);
}

void learner_thread_cancel(LearnerThread *learner)
{
    atomic_store(&learner->cancel, true);
}

bool learner_thread_collect(LearnerThread *learner, UpdateResult *lesson)
{
    if (uv_sem_trywait(&learner->ended) != 0)
        return false;
    *lesson = learner->lesson;
    return true;
}

void learner_thread_await(LearnerThread *learner, UpdateResult *lesson)
{
    uv_sem_wait(&learner->ended);
    *lesson = learner->lesson;
}
