#include "tracker/pursuit.h"

#include <criterion/criterion.h>
#include <string.h>

#include "detector/numbers.h"
#include "tests/tracker/stage.h"

static Frame frame;
static Pursuit *pursuit;
static Box box = {60, 80, 30, 70};
static Error error;

static void set_up(void)
{
    frame = frame_new(STAGE_WIDTH, STAGE_HEIGHT);
}

static void clean_up(void)
{
    pursuit_free(pursuit);
    frame_clear(&frame);
}

TestSuite(pursuit, .init = set_up, .fini = clean_up);

static void begin(const Boosting *boosting)
{
    stage_object(&frame, box);
    pursuit_free(pursuit);
    pursuit = pursuit_new(boosting, &frame, box, &error);
    cr_assert(pursuit, "%s", error.message);
}

static Followed step(void)
{
    Followed followed;
    cr_assert(pursuit_step(pursuit, &frame, &followed, &error), "%s", error.message);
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

Test(pursuit, both_methods_follow_a_moving_object)
{
    begin(&GOB_BOOSTING);
    walk(15, 5, 1.5F, 1);
    begin(&OB_BOOSTING);
    walk(15, -4, -2, 1);
}

Test(pursuit, follows_an_object_that_grows_and_shrinks)
{
    begin(&GOB_BOOSTING);
    walk(45, 1, 0, 1.01F);
    walk(45, 1, 0, 0.99F);
}

Test(pursuit, keeps_up_with_a_jerk_beyond_its_reach)
{
    begin(&GOB_BOOSTING);
    walk(3, 0, 0, 1);
    walk(1, 36, -30, 1);
}

Test(pursuit, coasts_behind_a_wall_and_finds_the_object_beyond_it)
{
    begin(&GOB_BOOSTING);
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

Test(pursuit, learns_nothing_while_lost)
{
    Box outlines[FOLLOWER_BLOCKS];
    begin(&GOB_BOOSTING);
    int moved = 0;
    for (int i = 0; i < 10; i++) {
        walk(1, 1, 0, 1);
        moved += pursuit_moved_blocks(pursuit, outlines);
    }
    cr_assert_gt(moved, 0);

    stage_empty(&frame);
    assert_lost(step()); /* which learns the frame before */
    for (int i = 0; i < 20; i++) {
        assert_lost(step());
        cr_assert_eq(pursuit_moved_blocks(pursuit, outlines), 0);
    }
    assert_on_the_object(show());
}

Test(pursuit, finds_an_object_that_returns_far_away)
{
    begin(&GOB_BOOSTING);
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

Test(pursuit, takes_boxes_of_any_shape)
{
    const Box boxes[] = {{50, 50, 120, 30}, {50, 50, 4, 4},   {50, 0, 4, 240},
                         {0, 50, 320, 4},   {0, 0, 320, 240}, {-15, -30, 40, 90}};
    for (int i = 0; i < COUNT_OF(boxes); i++) {
        box = boxes[i];
        begin(&GOB_BOOSTING);
        step();
        Followed followed = step();
        cr_assert(!followed.lost && box_iou(followed.box, box) > 0.5, "box %d", i);
    }
}

Test(pursuit, survives_a_change_of_frame_size)
{
    begin(&GOB_BOOSTING);
    for (int side = 8; side < 40; side += 5) {
        frame_clear(&frame);
        frame = frame_new(side, 301 - 7 * side);
        assert_lost(step());
    }
    frame_clear(&frame);
    frame = frame_new(7, 100);
    cr_assert(!pursuit_step(pursuit, &frame, &(Followed){0}, &error));
    cr_assert(strstr(error.message, "at least 8 pixels"));
}

Test(pursuit, refuses_a_box_that_shows_nothing)
{
    cr_assert_null(pursuit_new(&GOB_BOOSTING, &frame, (Box){10, 10, 3, 50}, &error));
    cr_assert(strstr(error.message, "at least 4 pixels"));
    cr_assert_null(pursuit_new(&GOB_BOOSTING, &frame, (Box){315, 10, 30, 50}, &error));
    cr_assert(strstr(error.message, "320x240"));
}
