#include "daemon/camera/latency.h"

#include <criterion/criterion.h>
#include <math.h>

static Latencies latencies;

static void expect_percentiles(double p50, double p99)
{
    Percentiles found = latencies_percentiles(&latencies);
    cr_expect(found.p50 == p50 && found.p99 == p99, "%g and %g", found.p50, found.p99);
}

Test(latency, is_unknown_until_the_first_frame)
{
    cr_expect(isnan(latencies_percentiles(&latencies).p99));
    latencies_add(&latencies, 3);
    expect_percentiles(3, 3);
}

Test(latency, ranks_only_recent_frames)
{
    for (int i = 0; i < LATENCY_FRAMES / 2; i++)
        latencies_add(&latencies, 1e6);
    for (int i = LATENCY_FRAMES; i > 0; i--)
        latencies_add(&latencies, i);
    expect_percentiles(500, 990);
}
