#include "detector/channels.h"

#include <criterion/criterion.h>

#include "base/numbers.h"
#include "base/random.h"

enum { WIDTH = 1003, HEIGHT = 131 };

static uint8_t noise[HEIGHT][WIDTH];

static void load(Octave *octave, int cell)
{
    Plane luma = {*noise, WIDTH, WIDTH, HEIGHT},
          small = {*noise, WIDTH, WIDTH / cell, HEIGHT / cell};
    cr_assert(octave_load(octave, kernels_select(), &luma, (Plane[]){small, small, small}, cell));
}

static void expect_same(const Octave *whole, const Octave *parts, Cells cells)
{
    for (int y = cells.top; y < cells.bottom; y++) {
        for (int c = 0; c < CHANNELS; c++) {
            ptrdiff_t at = c * whole->stride + cells.left;
            if (memcmp(octave_row(whole, y) + at, octave_row(parts, y) + at,
                       (size_t)(cells.right - cells.left)) != 0)
                cr_assert_fail("channel %d of row %d differs after column %d", c, y, cells.left);
        }
    }
}

Test(channels, are_the_same_in_parts_as_all_at_once)
{
    Random random = {0};
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        noise[i / WIDTH][i % WIDTH] = (uint8_t)random_below(&random, 256);
    for (int cell = 2; cell <= 4; cell *= 2) {
        Octave whole = {0}, parts = {0};
        load(&whole, cell);
        load(&parts, cell);
        Cells all = {0, 0, whole.width, whole.height};
        octave_need(&whole, all);
        for (int i = 0; i < 20; i++) {
            int x = random_below(&random, all.right), y = random_below(&random, all.bottom);
            Cells part = {x, y, min_int(x + 30, all.right), min_int(y + 12, all.bottom)};
            octave_need(&parts, part);
            expect_same(&whole, &parts, part);
        }
        octave_need(&parts, all);
        expect_same(&whole, &parts, all);
        octave_clear(&parts);
        octave_clear(&whole);
    }
}
