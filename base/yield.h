/* Lets long work on one thread yield to urgent work on others. The loops of an update call
 * yield_point every fraction of a millisecond, holding no lock. On a thread that has set no hook,
 * that costs one load and a branch that is never taken. */
#pragma once

typedef struct {
    void (*wait)(void *data); /* returns when the thread may go on */
    void *data;
} YieldHook;

extern _Thread_local YieldHook thread_yield_hook;

static inline void yield_point(void)
{
    if (thread_yield_hook.wait)
        thread_yield_hook.wait(thread_yield_hook.data);
}
