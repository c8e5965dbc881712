#include "pipeline/queries/motion_map.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

enum { COLUMNS = 192, ROWS = 96, CELL = 4, MIN_AREA = 250, CAPACITY = 4 };

/* In cells, and in pixels. */
static const Box LEFT = {16, 16, 16, 32}, RIGHT = {128, 32, 16, 32};
static const Box LEFT_PIXELS = {64, 64, 64, 128};

static Frame frame;
static Background recent;
static MotionMap map;
static MotionBlob blobs[CAPACITY];
static double now;

static void next_frame(void)
{
    now += 0.1;
    cr_assert(background_follow(&recent, &(Brightness){frame.y, CELL}, now));
    motion_map_update(&map, &recent, &recent, now);
}

static void flicker(Box box)
{
    frame_paint(&frame, box, (int)(10 * now + 0.5) % 2 ? 0 : UINT8_MAX);
}

static void set_up(void)
{
    frame = frame_new(COLUMNS, ROWS);
    next_frame();
}

static void clean_up(void)
{
    background_clear(&recent);
    frame_clear(&frame);
}

TestSuite(motion_map, .init = set_up, .fini = clean_up);

static int count_blobs(void)
{
    return motion_map_blobs(&map, MIN_AREA, blobs, CAPACITY);
}

Test(motion_map, a_still_picture_has_no_blob)
{
    next_frame();
    cr_expect_eq(count_blobs(), 0);
    cr_expect_not(motion_map_is_moving(&map, LEFT_PIXELS));
}

Test(motion_map, each_change_is_a_blob_unless_a_track_explains_it)
{
    flicker(LEFT);
    flicker(RIGHT);
    next_frame();
    cr_assert_eq(count_blobs(), 2);
    cr_expect_gt(box_iou(blobs[0].box, LEFT_PIXELS), 0.99);
    cr_expect(motion_map_is_moving(&map, LEFT_PIXELS));

    next_frame();
    motion_map_explain(&map, LEFT_PIXELS);
    cr_assert_eq(count_blobs(), 1);
    cr_expect_eq(box_iou(blobs[0].box, LEFT_PIXELS), 0);
}

Test(motion_map, endless_motion_is_asked_about_seldom_and_a_newcomer_at_once)
{
    int late_queries = 0;
    while (now < 120) {
        flicker(LEFT);
        next_frame();
        if (count_blobs() > 0) {
            motion_map_answered(&map, blobs[0].box);
            late_queries += now > 60;
        }
    }
    cr_expect(late_queries >= 25 && late_queries <= 31, "%d in a minute", late_queries);

    motion_map_answered(&map, LEFT_PIXELS);
    flicker(RIGHT);
    next_frame();
    cr_assert_eq(count_blobs(), 1);
    cr_expect_eq(blobs[0].misses, 0);
}
