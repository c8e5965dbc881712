/* A callback through which a long job, such as training, reports how much of it is done. */
#pragma once

typedef struct {
    void (*report)(void *context, const char *step, int done, int total); /* may be NULL */
    void *context;
    const char *step;
} Progress;

static inline void progress_report(const Progress *progress, int done, int total)
{
    if (progress->report)
        progress->report(progress->context, progress->step, done, total);
}
