#include "daemon/camera/learner_thread.h"

#include <glib.h>

#include "daemon/camera/priority.h"
#include "daemon/thread.h"

struct LearnerThread {
    pthread_t thread;
    uv_async_t *wake;
    uv_sem_t begun; /* passes `pipeline` and `chore` to the thread */
    Pipeline *pipeline;
    Chore chore;
    Lesson lesson;
    uv_sem_t ended;       /* passes `lesson` back */
    atomic_bool cancel;   /* set by the loop while the update polls it */
    atomic_bool stopping; /* may be set while the thread is just waking for an update */
};

static void *run_learner(void *data)
{
    LearnerThread *learner = data;
    priority_lower();

    for (;;) {
        uv_sem_wait(&learner->begun);
        if (atomic_load(&learner->stopping))
            return NULL;
        Lesson *lesson = &learner->lesson;
        double start = thread_cpu_seconds();
        lesson->succeeded = pipeline_update(learner->pipeline, learner->chore, &learner->cancel,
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

LearnerThread *learner_thread_new(uv_async_t *wake, Error *error)
{
    LearnerThread *learner = g_new0(LearnerThread, 1);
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

void learner_thread_begin(LearnerThread *learner, Pipeline *pipeline, Chore chore)
{
    learner->chore = chore;
    learner->pipeline = pipeline;
    atomic_store(&learner->cancel, false);
    uv_sem_post(&learner->begun);
}

void learner_thread_cancel(LearnerThread *learner)
{
    atomic_store(&learner->cancel, true);
}

bool learner_thread_collect(LearnerThread *learner, Lesson *lesson)
{
    if (uv_sem_trywait(&learner->ended) != 0)
        return false;
    *lesson = learner->lesson;
    return true;
}

void learner_thread_await(LearnerThread *learner, Lesson *lesson)
{
    uv_sem_wait(&learner->ended);
    *lesson = learner->lesson;
}
