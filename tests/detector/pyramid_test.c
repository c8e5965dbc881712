#include "detector/pyramid.h"

#include <criterion/criterion.h>

#include "base/numbers.h"
#include "tests/support/synthetic.h"

enum { SIZE = 16 * 32 * CHANNELS };

static const Window *const window = &UPRIGHT_WINDOW;
static Pyramid *pyramid;
static Frame frame;
static uint8_t sample[SIZE], other[SIZE];

static void set_up(void)
{
    pyramid = pyramid_new(kernels_select());
    frame = frame_new(333, 251);
}

static void clean_up(void)
{
    frame_clear(&frame);
    pyramid_free(pyramid);
}

TestSuite(pyramid, .init = set_up, .fini = clean_up);

static void cut(const Frame *from, WindowPos place, uint8_t *to)
{
    cr_assert(pyramid_load(pyramid, from, place.level, place.level));
    pyramid_cut(pyramid, window, place, to);
}

static int cell(const uint8_t *cells, int x, int y, int channel)
{
    return cells[window_index(window, (Cell){x, y, channel})];
}

Test(pyramid, levels_and_heights_agree)
{
    cr_expect_eq(level_for_height(window, 100), 0);
    cr_expect_eq(level_for_height(window, 99), -1);
    cr_expect_eq(level_for_height(window, 50), -LEVELS_PER_OCTAVE);
    cr_expect_float_eq(window_box(window, (WindowPos){LEVELS_PER_OCTAVE, 0, 0}).h, 200, 1e-3);
}

Test(pyramid, an_object_is_centred_in_its_window_at_every_level)
{
    for (int level = -12; level <= 7; level++) {
        WindowPos place = {level, 3, 1};
        frame_paint(&frame, (Box){0, 0, 333, 251}, 200);
        frame_paint(&frame, window_box(window, place), 40);
        cut(&frame, place, sample);

        double darkness = 0, x = 0, y = 0;
        for (int i = 0; i < 16 * 32; i++) {
            int column = i % 16, row = i / 16, dark = 200 - cell(sample, column, row, 0);
            darkness += dark;
            x += dark * (column + 0.5);
            y += dark * (row + 0.5);
        }
        /* Painting rounds the box down to whole pixels. */
        double slack = 0.05 + 1 / level_cell_size(level);
        cr_expect_float_eq(x / darkness, 8, slack, "level %d", level);
        cr_expect_float_eq(y / darkness, 16, slack, "level %d", level);
        cr_expect_float_eq(darkness / 160, 9 * 25, 20, "level %d", level);
    }
}

Test(pyramid, beyond_the_frame_colour_repeats_and_there_is_no_gradient)
{
    frame_clutter(&frame, &(Random){1});
    cut(&frame, (WindowPos){3, -8, 2}, sample);
    for (int y = 0; y < 32; y++) {
        cr_expect_eq(cell(sample, 0, y, 0), cell(sample, 5, y, 0));
        for (int c = COLOUR_CHANNELS; c < CHANNELS; c++)
            cr_expect_eq(cell(sample, 5, y, c), 0);
    }
}

Test(pyramid, limited_and_full_range_look_alike)
{
    Frame video = frame_new(333, 251);
    video.full_range = false;
    frame_paint(&frame, (Box){0, 0, 333, 251}, 255);
    frame_paint(&video, (Box){0, 0, 333, 251}, 235);
    frame_paint(&frame, (Box){20, 20, 30, 90}, 0);
    frame_paint(&video, (Box){20, 20, 30, 90}, 16);
    cut(&frame, (WindowPos){0, 0, 0}, sample);
    cut(&video, (WindowPos){0, 0, 0}, other);
    for (int i = 0; i < SIZE; i++)
        cr_assert_leq(abs(sample[i] - other[i]), 3, "cell %d", i);
    frame_clear(&video);
}

Test(pyramid, the_power_law_scales_gradients_and_leaves_colour)
{
    frame_clutter(&frame, &(Random){2});
    WindowPos place = {LEVELS_PER_OCTAVE / 2, 0, 0};
    cut(&frame, place, sample);
    Window steeper = *window;
    steeper.exponents[0] += 0.5F;
    pyramid_cut(pyramid, &steeper, place, other);

    double before = 0, after = 0;
    for (int i = 0; i < 16 * 32; i++) {
        cr_assert_eq(cell(sample, i % 16, i / 16, 0), cell(other, i % 16, i / 16, 0));
        before += cell(sample, i % 16, i / 16, COLOUR_CHANNELS);
        after += cell(other, i % 16, i / 16, COLOUR_CHANNELS);
    }
    cr_expect_float_eq(after / before, 1.189 /* the fourth root of 2 */, 0.02);
}
