#include "tracker/follow/single_object.h"

#include <criterion/criterion.h>
#include <string.h>

#include "base/numbers.h"
#include "tests/tracker/stage.h"

static Frame frame;
static SingleTracker *single_tracker;
static Box box = {60, 80, 30, 70};
static Error error;

static void set_up(void)
{
    frame = frame_new(STAGE_WIDTH, STAGE_HEIGHT);
}

static void clean_up(void)
{
    single_tracker_free(single_tracker);
    frame_clear(&frame);
}

TestSuite(single_tracker, .init = set_up, .fini = clean_up);

static void begin(const ClassifierOps *ops)
{
    stage_object(&frame, box);
    single_tracker_free(single_tracker);
    single_tracker = single_tracker_new(ops, &frame, box, &error);
    cr_assert(single_tracker, "%s", error.message);
}

static Followed step(void)
{
    Followed followed;
    cr_assert(single_tracker_step(single_tracker, &frame, &followed, &error), "%s", error.message);
    return followed;
}

static Followed show(void)
{
    stage_object(&frame, box);
    return step();
}

static void assert_on_the_object(Followed followed)
{
    cr_assert(!followed.lost && followed.confidence > 0);
    cr_assert_gt(box_iou(followed.box, box), 0.7, "%g", box_iou(followed.box, box));
}

static void walk(int frames, float x, float y, float growth)
{
    for (int i = 0; i < frames; i++) {
        box = (Box){box.x + x, box.y + y, box.w * growth, box.h * growth};
        assert_on_the_object(show());
    }
}

static void assert_lost(Followed followed)
{
    cr_assert(followed.lost && followed.confidence == 0);
}

Test(single_tracker, both_methods_follow_a_moving_object)
{
    begin(&GOB_CLASSIFIER);
    walk(15, 5, 1.5F, 1);
    begin(&OB_CLASSIFIER);
    walk(15, -4, -2, 1);
}

Test(single_tracker, follows_an_object_that_grows_and_shrinks)
{
    begin(&GOB_CLASSIFIER);
    walk(45, 1, 0, 1.01F);
    walk(45, 1, 0, 0.99F);
}

Test(single_tracker, keeps_up_with_a_jerk_beyond_its_reach)
{
    begin(&GOB_CLASSIFIER);
    walk(3, 0, 0, 1);
    walk(1, 36, -30, 1);
}

Test(single_tracker, coasts_behind_a_wall_and_finds_the_object_beyond_it)
{
    begin(&GOB_CLASSIFIER);
    walk(12, 4, 0, 1);
    Box wall = {145, 0, 70, STAGE_HEIGHT};
    Followed followed;
    while (box.x < 240) {
        box.x += 4;
        stage_object(&frame, box);
        frame_paint(&frame, wall, 110);
        followed = step();
        if (box_overlap(box, wall) == box_area(box))
            assert_lost(followed);
    }
    assert_on_the_object(followed);
}

Test(single_tracker, learns_nothing_while_lost)
{
    Box outlines[FOLLOWER_BLOCKS];
    begin(&GOB_CLASSIFIER);
    int moved = 0;
    for (int i = 0; i < 10; i++) {
        walk(1, 1, 0, 1);
        moved += single_tracker_moved_blocks(single_tracker, outlines);
    }
    cr_assert_gt(moved, 0);

    stage_empty(&frame);
    assert_lost(step()); /* which learns the frame before */
    for (int i = 0; i < 20; i++) {
        assert_lost(step());
        cr_assert_eq(single_tracker_moved_blocks(single_tracker, outlines), 0);
    }
    assert_on_the_object(show());
}

Test(single_tracker, finds_an_object_that_returns_far_away)
{
    begin(&GOB_CLASSIFIER);
    walk(5, 0, 0, 1);
    box.x = 280;
    box.y = 160;
    stage_object(&frame, box);
    Followed followed = step();
    assert_lost(followed);
    for (int i = 0; i < 150 && followed.lost; i++)
        followed = step();
    assert_on_the_object(step());
}

Test(single_tracker, takes_boxes_of_any_shape)
{
    const Box boxes[] = {{50, 50, 120, 30}, {50, 50, 4, 4},   {50, 0, 4, 240},
                         {0, 50, 320, 4},   {0, 0, 320, 240}, {-15, -30, 40, 90}};
    for (int i = 0; i < COUNT_OF(boxes); i++) {
        box = boxes[i];
        begin(&GOB_CLASSIFIER);
        step();
        Followed followed = step();
        cr_assert(!followed.lost && box_iou(followed.box, box) > 0.5, "box %d", i);
    }
}

Test(single_tracker, survives_a_change_of_frame_size)
{
    begin(&GOB_CLASSIFIER);
    for (int side = 8; side < 40; side += 5) {
        frame_clear(&frame);
        frame = frame_new(side, 301 - 7 * side);
        assert_lost(step());
    }
    frame_clear(&frame);
    frame = frame_new(7, 100);
    cr_assert(!single_tracker_step(single_tracker, &frame, &(Followed){0}, &error));
    cr_assert(strstr(error.message, "at least 8 pixels"));
}

Test(single_tracker, refuses_a_box_that_shows_nothing)
{
    cr_assert_null(single_tracker_new(&GOB_CLASSIFIER, &frame, (Box){10, 10, 3, 50}, &error));
    cr_assert(strstr(error.message, "at least 4 pixels"));
    cr_assert_null(single_tracker_new(&GOB_CLASSIFIER, &frame, (Box){315, 10, 30, 50}, &error));
    cr_assert(strstr(error.message, "320x240"));
}
