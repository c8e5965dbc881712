#include "daemon/reel.h"

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static Reel *reel;
static Frame frame;
static int64_t tenths; /* of a second; the clock of these tests */

static void set_up(void)
{
    Random random = random_branch(1, 0);
    reel = reel_new();
    frame = frame_new(161, 121);
    frame_clutter(&frame, &random);
}

static void tear_down(void)
{
    frame_clear(&frame);
    reel_free(reel);
}

TestSuite(reel, .init = set_up, .fini = tear_down);

static void play(int seconds, bool eventful)
{
    for (int64_t end = tenths + 10 * seconds; tenths < end; tenths++) {
        if (eventful)
            reel_mark(reel);
        reel_offer(reel, &frame, (double)tenths / 10, tenths);
    }
}

static int64_t nearest(int64_t time)
{
    Shot shot;
    int64_t oldest;
    cr_assert(reel_nearest(reel, time, &shot, &oldest));
    cr_expect_leq(oldest, shot.time);
    g_bytes_unref(shot.jpeg);
    return shot.time;
}

Test(reel, gives_back_the_picture)
{
    Shot shot;
    int64_t oldest;
    cr_expect(!reel_nearest(reel, 0, &shot, &oldest));
    play(1, false);
    cr_assert(reel_nearest(reel, 0, &shot, &oldest));
    Frame copy;
    g_autofree void *pixels = shot_decode(&shot, &copy, &(Error){""});
    g_bytes_unref(shot.jpeg);
    cr_assert(pixels && copy.full_range && copy.y.width == 160 && copy.y.height == 120);
    int difference = 0;
    for (int y = 0; y < 120; y++) {
        for (int x = 0; x < 160; x++)
            difference += ABS(plane_row(&copy.y, y)[x] - plane_row(&frame.y, y)[x]);
    }
    cr_expect_lt(difference, 3 * 160 * 120);
}

Test(reel, a_quiet_time_keeps_only_the_present)
{
    play(2, true);
    play(600, false);
    cr_expect_eq(nearest(0), 0);
    cr_expect_eq(nearest(6), 5);
    cr_expect_lt(nearest(2000), 30);
    cr_expect_geq(nearest(tenths), tenths - 10);
}

Test(reel, the_oldest_give_way_to_the_budget)
{
    play(300, true);
    Shot shot;
    int64_t oldest;
    cr_assert(reel_nearest(reel, 0, &shot, &oldest));
    int64_t fit = 160 * 120 * REEL_BYTES_PER_PIXEL / (int64_t)g_bytes_get_size(shot.jpeg);
    g_bytes_unref(shot.jpeg);
    cr_expect_eq(oldest, tenths - 5 * fit);
}
