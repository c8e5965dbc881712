#include "daemon/camera/latency.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "learner/statistics.h"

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
