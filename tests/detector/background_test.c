#include "detector/background.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

static const Box PERSON = {20, 10, 12, 30};

static Background background;
static Frame frame;
static double now;

static void set_up(void)
{
    frame = frame_new(80, 60);
}

static void clean_up(void)
{
    frame_clear(&frame);
    background_clear(&background);
}

TestSuite(background, .init = set_up, .fini = clean_up);

static void play(double seconds, bool hold)
{
    Brightness brightness = {frame.y, 1};
    for (int i = 0; i < seconds * 10; i++) {
        now += 0.1;
        cr_assert(background_compare(&background, &brightness, now));
        if (hold)
            background_hold(&background, PERSON);
        background_learn(&background, &brightness, now, 1);
    }
}

Test(background, a_new_object_differs_and_is_later_absorbed)
{
    play(5, false);
    frame_paint(&frame, PERSON, 90);
    play(1, false);
    cr_expect_float_eq(background_change(&background, PERSON), 1, 1e-6);
    cr_expect_float_eq(background_change(&background, (Box){50, 10, 12, 30}), 0, 1e-6);
    play(15, false);
    cr_expect_float_eq(background_change(&background, PERSON), 0, 1e-6);
}

Test(background, someone_held_stays_foreground_for_ten_minutes)
{
    play(5, false);
    frame_paint(&frame, PERSON, 30);
    play(600, true);
    cr_expect_float_eq(background_change(&background, PERSON), 1, 1e-6);
}

Test(background, a_faint_change_counts_only_in_a_flat_picture)
{
    play(1, false);
    frame_paint(&frame, PERSON, 122);
    play(0.1, false);
    cr_expect_float_eq(background_change(&background, PERSON), 1, 1e-6);

    frame_paint(&frame, (Box){40, 0, 40, 60}, 20);
    play(60, false);
    frame_paint(&frame, PERSON, 128);
    play(0.1, false);
    cr_expect_float_eq(background_change(&background, PERSON), 0, 1e-6);
}

Test(background, a_new_size_starts_afresh)
{
    play(5, false);
    frame_clear(&frame);
    frame = frame_new(200, 100);
    frame_paint(&frame, PERSON, 30);
    play(0.1, false);
    cr_expect_float_eq(background.changed, 0, 0);
    cr_expect_float_eq(background.started, now, 0);
}
