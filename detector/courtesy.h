/* Lets long work on one thread stand aside for urgent work on others. The loops of an update call
 * give_way every fraction of a millisecond, holding no lock. On a thread that has set no courtesy,
 * that costs one load and a branch that is never taken. */
#pragma once

typedef struct {
    void (*wait)(void *data); /* returns when the thread may go on */
    void *data;
} Courtesy;

extern _Thread_local Courtesy thread_courtesy;

static inline void give_way(void)
{
    if (thread_courtesy.wait)
        thread_courtesy.wait(thread_courtesy.data);
}
