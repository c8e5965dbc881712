#include "daemon/clerk.h"

#include <glib.h>
#include <stdatomic.h>

#include "daemon/camera/priority.h"
#include "daemon/thread.h"

struct Clerk {
    uv_async_t *wake;
    GQueue waiting;
    Errand *running;
    pthread_t thread;
    bool threaded, lowly;
    atomic_bool worked; /* set by the thread while the loop polls it */
};

Clerk *clerk_new(uv_async_t *wake)
{
    Clerk *clerk = g_new0(Clerk, 1);
    clerk->wake = wake;
    return clerk;
}

Clerk *clerk_new_lowly(uv_async_t *wake)
{
    Clerk *clerk = clerk_new(wake);
    clerk->lowly = true;
    return clerk;
}

void clerk_free(Clerk *clerk)
{
    clerk_drain(clerk);
    g_free(clerk);
}

static void run_errand(Clerk *clerk)
{
    clerk->running->work(clerk->running->data);
    atomic_store(&clerk->worked, true);
    uv_async_send(clerk->wake);
}

static void *run_thread(void *data)
{
    Clerk *clerk = data;
    if (clerk->lowly)
        priority_lower();
    run_errand(clerk);
    return NULL;
}

/* With no thread to be had, the loop does the work itself. */
static void begin_next(Clerk *clerk)
{
    clerk->running = g_queue_pop_head(&clerk->waiting);
    if (!clerk->running)
        return;
    clerk->threaded = thread_start(&clerk->thread, "egret-clerk", run_thread, clerk, &(Error){""});
    if (!clerk->threaded)
        run_errand(clerk);
}

static void finish_running(Clerk *clerk)
{
    if (clerk->threaded)
        pthread_join(clerk->thread, NULL);
    atomic_store(&clerk->worked, false);
    clerk->running->finish(clerk->running->data);
    g_free(clerk->running);
    begin_next(clerk);
}

void clerk_send(Clerk *clerk, Errand errand)
{
    g_queue_push_tail(&clerk->waiting, g_memdup2(&errand, sizeof errand));
    if (!clerk->running)
        begin_next(clerk);
}

void clerk_poll(Clerk *clerk)
{
    if (atomic_load(&clerk->worked))
        finish_running(clerk);
}

void clerk_drain(Clerk *clerk)
{
    while (clerk->running)
        finish_running(clerk);
}
