#include "daemon/ingest/cadence.h"

#include <criterion/criterion.h>

static const int64_t MILLISECOND = 1000000;

/* How many are due of ten seconds of frames whose stamps are rounded to milliseconds. */
static int64_t count_due(double source_fps, double fps)
{
    Cadence cadence = cadence_start(fps);
    int64_t due = 0;
    for (int i = 0; i < 10 * source_fps; i++)
        due += cadence_admit(&cadence, (int64_t)(i * 1000 / source_fps) * MILLISECOND,
                             CADENCE_UNKNOWN);
    return due;
}

Test(cadence, thins_to_the_exact_rate)
{
    cr_expect_eq(count_due(25, 10), 100);
    cr_expect_eq(count_due(7, 5), 50);
    cr_expect_eq(count_due(30, 0.5), 5);
}

Test(cadence, keeps_every_frame_of_a_stream_that_is_slow_enough)
{
    cr_expect_eq(count_due(30, 30), 300);
    cr_expect_eq(count_due(7, 10), 70);
    cr_expect_eq(count_due(25, 0), 250);
}

Test(cadence, makes_no_burst_after_a_gap)
{
    Cadence cadence = cadence_start(5);
    cadence_admit(&cadence, 0, CADENCE_UNKNOWN);
    cr_expect(cadence_admit(&cadence, 9000 * MILLISECOND, CADENCE_UNKNOWN));
    cr_expect_not(cadence_admit(&cadence, 9040 * MILLISECOND, CADENCE_UNKNOWN));
}

Test(cadence, runs_on_from_zero_whatever_the_stamps_do)
{
    Cadence cadence = cadence_start(0);
    const int64_t stamps[] = {5000 * MILLISECOND, 5100 * MILLISECOND, 0, CADENCE_UNKNOWN, 7, 7};
    for (int i = 0; i < 6; i++) {
        cadence_admit(&cadence, stamps[i], 100 * MILLISECOND);
        cr_expect_eq(cadence.time, 100 * MILLISECOND * i);
    }
}

/* As RTSP gives them when the camera sends B-frames. */
Test(cadence, gains_no_time_from_stamps_that_wobble)
{
    const int64_t wobble[] = {0, 45, 0, 0, 0, 0, 0, 0, 0, 0};
    Cadence cadence = cadence_start(10);
    cadence.wobbly = true;
    int due = 0;
    for (int i = 0; i < 250; i++)
        due += cadence_admit(&cadence, (40 * i + wobble[i % 10]) * MILLISECOND, CADENCE_UNKNOWN);
    cr_expect_eq(cadence.time, MILLISECOND * 40 * 249);
    cr_expect_eq(due, 100);
}
