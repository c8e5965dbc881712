#include "media/video/decimate.h"

#include <criterion/criterion.h>

static const int64_t MILLISECOND = 1000000;

/* How many are due of ten seconds of frames whose stamps are rounded to milliseconds. */
static int64_t count_due(double source_fps, double fps)
{
    StreamClock clock = stream_clock_start(fps);
    int64_t due = 0;
    for (int i = 0; i < 10 * source_fps; i++)
        due += stream_clock_admit(&clock, (int64_t)(i * 1000 / source_fps) * MILLISECOND,
                                  STREAM_CLOCK_UNKNOWN);
    return due;
}

Test(stream_clock, thins_to_the_exact_rate)
{
    cr_expect_eq(count_due(25, 10), 100);
    cr_expect_eq(count_due(7, 5), 50);
    cr_expect_eq(count_due(30, 0.5), 5);
}

Test(stream_clock, keeps_every_frame_of_a_stream_that_is_slow_enough)
{
    cr_expect_eq(count_due(30, 30), 300);
    cr_expect_eq(count_due(7, 10), 70);
    cr_expect_eq(count_due(25, 0), 250);
}

Test(stream_clock, makes_no_burst_after_a_gap)
{
    StreamClock clock = stream_clock_start(5);
    stream_clock_admit(&clock, 0, STREAM_CLOCK_UNKNOWN);
    cr_expect(stream_clock_admit(&clock, 9000 * MILLISECOND, STREAM_CLOCK_UNKNOWN));
    cr_expect_not(stream_clock_admit(&clock, 9040 * MILLISECOND, STREAM_CLOCK_UNKNOWN));
}

Test(stream_clock, runs_on_from_zero_whatever_the_stamps_do)
{
    StreamClock clock = stream_clock_start(0);
    const int64_t stamps[] = {
        5000 * MILLISECOND, 5100 * MILLISECOND, 0, STREAM_CLOCK_UNKNOWN, 7, 7};
    for (int i = 0; i < 6; i++) {
        stream_clock_admit(&clock, stamps[i], 100 * MILLISECOND);
        cr_expect_eq(clock.time, 100 * MILLISECOND * i);
    }
}

/* As B-frames give them when they are stamped in the order of decoding. */
Test(stream_clock, gains_no_time_from_stamps_that_jitter)
{
    const int64_t jitter[] = {0, 45, 0, 0, 0, 0, 0, 0, 0, 0};
    StreamClock clock = stream_clock_start(10);
    int due = 0;
    for (int i = 0; i < 250; i++)
        due += stream_clock_admit(&clock, (40 * i + jitter[i % 10]) * MILLISECOND,
                                  STREAM_CLOCK_UNKNOWN);
    cr_expect_eq(clock.time, MILLISECOND * 40 * 249);
    cr_expect_eq(due, 100);
}
