#include "daemon/camera/frame_stats.h"

#include <criterion/criterion.h>
#include <math.h>

enum { TENTH = 100000 };

Test(frame_rate, follows_the_frames_sinks_in_silence_and_forgets_a_break)
{
    FrameRate rate = {0};
    int64_t now = 0;
    for (int i = 0; i < 50; i++)
        frame_rate_count(&rate, now += TENTH);
    cr_expect_float_eq(frame_rate_per_second(&rate, now + TENTH), 10, 1e-6);
    cr_expect_lt(frame_rate_per_second(&rate, now += 100L * TENTH), 1);

    frame_rate_break(&rate);
    cr_expect_eq(frame_rate_per_second(&rate, now), 0);
    frame_rate_count(&rate, now);
    cr_expect_float_eq(frame_rate_per_second(&rate, now), 10, 1e-6);
}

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
