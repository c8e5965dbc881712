#include "daemon/ingest/cadence.h"

enum {
    SECOND = 1000000000,
    ASSUMED_DURATION = SECOND / 25,
    WIDEST_WOBBLE = SECOND / 2,
    EARLINESS = SECOND / 1000, /* forgiven, because containers round stamps to milliseconds */
};

/* Keeps the period within int64_t. */
static const double SLOWEST_FPS = 1e-6;

Cadence cadence_start(double fps)
{
    Cadence cadence = {0};
    if (fps > 0)
        cadence.period = (int64_t)(SECOND / (fps > SLOWEST_FPS ? fps : SLOWEST_FPS));
    return cadence;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Time would run fast if it went twice over the stretch of each wobble, so the steps that follow
 * are shortened until the lead is gone. */
static int64_t step_to(Cadence *cadence, int64_t stamp, int64_t duration)
{
    if (cadence->seen == 0)
        return 0;
    int64_t usual = duration > 0 ? duration : ASSUMED_DURATION, step = stamp - cadence->stamp;
    if (cadence->stamp == CADENCE_UNKNOWN || stamp == CADENCE_UNKNOWN || step < -WIDEST_WOBBLE)
        return usual;
    if (step <= 0) {
        if (cadence->wobbly)
            cadence->lead = least(cadence->lead + usual - step, WIDEST_WOBBLE);
        return usual;
    }
    int64_t repaid = least(cadence->lead, step / 2);
    cadence->lead -= repaid;
    return step - repaid;
}

bool cadence_admit(Cadence *cadence, int64_t stamp, int64_t duration)
{
    cadence->time += step_to(cadence, stamp, duration);
    cadence->stamp = stamp;
    cadence->seen++;
    if (cadence->time + EARLINESS < cadence->next_due)
        return false;

    /* A fixed grid gives the exact rate. After a gap it moves up, or a burst would follow. */
    int64_t on_grid = cadence->next_due + cadence->period;
    cadence->next_due = on_grid > cadence->time ? on_grid : cadence->time + cadence->period / 2;
    return true;
}
