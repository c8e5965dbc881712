#include "daemon/camera/frame_stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"

/* The weight of the latest gap. */
static const double SMOOTHING = 0.1;

static double seconds_since_last(const FrameRate *rate, int64_t now)
{
    return (double)(now - rate->last_at) / G_TIME_SPAN_SECOND;
}

void frame_rate_count(FrameRate *rate, int64_t now)
{
    if (rate->last_at) {
        rate->gaps = (1 - SMOOTHING) * rate->gaps + 1;
        rate->gap_seconds = (1 - SMOOTHING) * rate->gap_seconds + seconds_since_last(rate, now);
    }
    rate->last_at = now;
}

void frame_rate_break(FrameRate *rate)
{
    rate->last_at = 0;
}

double frame_rate_per_second(const FrameRate *rate, int64_t now)
{
    if (!rate->last_at || rate->gap_seconds <= 0)
        return 0;
    double overdue = MAX(0, seconds_since_last(rate, now) - rate->gap_seconds / rate->gaps);
    return rate->gaps / (rate->gap_seconds + overdue);
}

void latencies_add(Latencies *latencies, double seconds)
{
    latencies->seconds[latencies->count++ % LATENCY_FRAMES] = (float)seconds;
}

static double percentile(const float *sorted, size_t count, size_t percent)
{
    return sorted[(count * percent - 1) / 100];
}

Percentiles latencies_percentiles(const Latencies *latencies)
{
    size_t count = (size_t)MIN(latencies->count, LATENCY_FRAMES);
    if (count == 0)
        return (Percentiles){NAN, NAN};
    Latencies sorted = *latencies;
    qsort(sorted.seconds, count, sizeof *sorted.seconds, compare_floats);
    return (Percentiles){percentile(sorted.seconds, count, 50),
                         percentile(sorted.seconds, count, 99)};
}
