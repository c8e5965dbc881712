#include "daemon/camera/rate.h"

#include <glib.h>

/* The weight of the latest gap. */
static const double SMOOTHING = 0.1;

static double seconds_since_last(const Rate *rate, int64_t now)
{
    return (double)(now - rate->last_at) / G_TIME_SPAN_SECOND;
}

void rate_count(Rate *rate, int64_t now)
{
    if (rate->last_at) {
        rate->gaps = (1 - SMOOTHING) * rate->gaps + 1;
        rate->gap_seconds = (1 - SMOOTHING) * rate->gap_seconds + seconds_since_last(rate, now);
    }
    rate->last_at = now;
}

void rate_break(Rate *rate)
{
    rate->last_at = 0;
}

double rate_per_second(const Rate *rate, int64_t now)
{
    if (!rate->last_at || rate->gap_seconds <= 0)
        return 0;
    double overdue = MAX(0, seconds_since_last(rate, now) - rate->gap_seconds / rate->gaps);
    return rate->gaps / (rate->gap_seconds + overdue);
}
