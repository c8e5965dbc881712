#include "media/video/demux/timeline.h"

#include <criterion/criterion.h>

static const int64_t SECOND = 1000000000;

/* Where the last of these packets lands, if they all come at once. Times are in seconds. */
static int64_t place(Timeline timeline, int duration, int count, const int *stamps)
{
    int64_t offset = 0;
    for (int i = 0; i < count; i++)
        offset = timeline_offset(&timeline, stamps[i] * SECOND, duration * SECOND, 0);
    return stamps[count - 1] + offset / SECOND;
}

Test(timeline, takes_out_steps_but_not_reordering_or_a_slow_rate)
{
    cr_expect_eq(place((Timeline){0}, 0, 4, (int[]){50, 51, 3600, 3601}), 3);
    cr_expect_eq(place((Timeline){0}, 0, 4, (int[]){3600, 3601, 50, 51}), 3);
    cr_expect_eq(place((Timeline){0}, 0, 4, (int[]){0, 3, 1, 2}), 2);
    cr_expect_eq(place((Timeline){0}, 8, 3, (int[]){0, 8, 16}), 16);
    cr_expect_eq(place((Timeline){.keeps_gaps = true}, 0, 3, (int[]){0, 1, 3600}), 3600);
}
