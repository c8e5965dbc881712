/* What work costs, whatever else the machine is doing. */
#pragma once

#include <time.h>

/* The CPU time that the calling thread has used. */
static inline double thread_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
