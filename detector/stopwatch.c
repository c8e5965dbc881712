#include "detector/stopwatch.h"

#include <time.h>

_Thread_local Stopwatch *running_stopwatch;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void stopwatch_start(Stopwatch *stopwatch)
{
    *stopwatch = (Stopwatch){.entered = now()};
    running_stopwatch = stopwatch;
}

void stopwatch_stop(Stopwatch *stopwatch)
{
    stopwatch_switch(stopwatch, stopwatch->stage);
    running_stopwatch = NULL;
}

Stage stopwatch_switch(Stopwatch *stopwatch, Stage stage)
{
    Stage left = stopwatch->stage;
    double time = now();
    stopwatch->seconds[left] += time - stopwatch->entered;
    stopwatch->stage = stage;
    stopwatch->entered = time;
    return left;
}
