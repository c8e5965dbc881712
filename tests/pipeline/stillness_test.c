#include "pipeline/stillness.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "base/random.h"

enum { COLUMNS = 160, ROWS = 120, CELL = 4, TOLERANCE = 6, MIN_HEIGHT = 50, GREY = 100 };

static Stillness stillness;
static uint8_t cells[ROWS][COLUMNS];
static double now;

/* Returns whether the picture is still at the next frame, which comes after so long. */
static bool show_after(double seconds)
{
    Brightness brightness = {{cells[0], COLUMNS, COLUMNS, ROWS}, CELL};
    now += seconds;
    cr_assert(stillness_update(&stillness, &brightness, TOLERANCE, MIN_HEIGHT, now));
    return stillness_holds(&stillness, now);
}

/* The same, with at least a frame a second meanwhile. */
static bool show(double seconds)
{
    int frames = (int)ceil(seconds);
    for (int i = 1; i < frames; i++)
        show_after(seconds / frames);
    return show_after(seconds / frames);
}

static void paint(int left, int columns, int rows, int level)
{
    for (int y = 0; y < rows; y++)
        memset(&cells[y][left], level, (size_t)columns);
}

static void set_up(void)
{
    paint(0, COLUMNS, ROWS, GREY);
    cr_assert_not(show_after(10) || show(2));
    cr_assert(show(2));
}

static void clean_up(void)
{
    stillness_clear(&stillness);
}

TestSuite(stillness, .init = set_up, .fini = clean_up);

Test(stillness, takes_noise_for_no_change)
{
    Random random = {0};
    for (int i = 0; i < ROWS * COLUMNS; i++)
        cells[i / COLUMNS][i % COLUMNS] += random_below(&random, 2 * TOLERANCE + 1) - TOLERANCE;
    cr_expect(show(0.1) && !stillness.changed);
}

Test(stillness, outlasts_the_ticks_of_a_clock_but_tells_of_each)
{
    for (int tick = 0; tick < 5; tick++) {
        paint(20, 8, 6, tick % 2 * UINT8_MAX);
        cr_expect(show(0.1) && stillness.changed);
        cr_expect(show(0.9) && !stillness.changed);
    }
}

Test(stillness, ends_as_the_smallest_person_enters_and_comes_back)
{
    paint(0, 2, MIN_HEIGHT / CELL, GREY - 2 * TOLERANCE);
    cr_expect(show(0.1) && stillness.changed);
    paint(0, 4, MIN_HEIGHT / CELL, GREY - 2 * TOLERANCE);
    cr_expect_not(show(0.1) || show(2));
    cr_expect(show(2));
}

Test(stillness, ends_with_the_slowest_change)
{
    for (int step = 1; step <= TOLERANCE + 1; step++) {
        paint(20, 10, 30, GREY + step);
        cr_expect_eq(show(1), step <= TOLERANCE);
    }
}

Test(stillness, ends_when_disturbed)
{
    stillness_disturb(&stillness, now);
    cr_expect_not(show(0.1));
}

Test(stillness, never_holds_between_frames_too_far_apart_to_track)
{
    for (int frame = 0; frame < 5; frame++)
        cr_expect_not(show_after(2));
}

Test(stillness, lapses_once_a_minute)
{
    cr_expect(show(55));
    cr_expect_not(show(2));
    cr_expect(show(3));
}
