#include "teacher/crop.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>

enum { WIDTH = 640, HEIGHT = 360 };

/* Grey, with its right half at another level. */
static Frame halves(uint8_t left, uint8_t right, int width, int height)
{
    static uint8_t luma[HEIGHT][WIDTH], chroma[HEIGHT / 2][WIDTH / 2];
    memset(chroma, 128, sizeof chroma);
    for (int y = 0; y < HEIGHT; y++) {
        memset(luma[y], left, WIDTH / 2);
        memset(luma[y] + WIDTH / 2, right, WIDTH / 2);
    }
    Plane colour = {(uint8_t *)chroma, WIDTH / 2, (width + 1) / 2, (height + 1) / 2};
    return (Frame){
        .y = {(uint8_t *)luma, WIDTH, width, height}, .u = colour, .v = colour, .full_range = true};
}

/* Between the first pixel and the last. */
static int contrast_of(uint8_t left, uint8_t right)
{
    Frame frame = halves(left, right, WIDTH, HEIGHT);
    Crop crop = {0};
    Buffer scratch = {0};
    cr_assert(crop_cut(&crop, &frame, (Box){220, 0, 200, 100}, 1, (Size){128, 128}));
    const uint8_t *bgr = crop_to_bgr(&crop, &scratch);
    int contrast = bgr[3 * crop.size.width * crop.size.height - 1] - bgr[0];
    buffer_release(&scratch);
    crop_clear(&crop);
    return contrast;
}

Test(teacher_crop, stretches_only_what_is_dim_and_only_so_far)
{
    cr_assert_leq(abs(contrast_of(20, 230) - 210), 2);
    cr_assert_leq(abs(contrast_of(10, 50) - 160), 2);
    cr_assert_leq(contrast_of(10, 12), 14);
}

Test(teacher_crop, maps_boxes_back_and_cuts_them_to_the_region)
{
    Frame frame = halves(0, 255, WIDTH, HEIGHT);
    Crop crop = {0};
    cr_assert(crop_cut(&crop, &frame, (Box){100, 40, 256, 128}, 4, (Size){128, 128}));
    cr_assert(crop.size.width == 128 && crop.size.height == 64);
    Box box = crop_box_in_frame(&crop, (Box){10, 20, 30, 100});
    cr_assert(box.x == 120 && box.y == 80 && box.w == 60 && box.h == 88);
    crop_clear(&crop);
}

Test(teacher_crop, fits_the_input_and_the_frame_wherever_the_region_is)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Crop crop = {0};
    Buffer scratch = {0};
    for (int trial = 0; trial < 2000; trial++) {
        int width = g_rand_int_range(random, 2, trial % 2 ? WIDTH : 12);
        int height = g_rand_int_range(random, 2, trial % 3 ? HEIGHT : 12);
        Frame frame = halves(0, 255, width, height);
        Box region = {(float)g_rand_double_range(random, -width, 2 * width),
                      (float)g_rand_double_range(random, -height, 2 * height),
                      (float)g_rand_double_range(random, 0, 2 * width),
                      (float)g_rand_double_range(random, 0, 2 * height)};
        float zoom = (float)g_rand_double_range(random, 0.01, 8);
        cr_assert(crop_cut(&crop, &frame, region, zoom, (Size){96, 64}));
        cr_assert(crop.size.width <= 96 && crop.size.height <= 64);
        cr_assert(box_area(crop.region) > 0 &&
                  box_overlap(crop.region, frame_box(&frame)) == box_area(crop.region));
        cr_assert_not_null(crop_to_bgr(&crop, &scratch));
    }
    buffer_release(&scratch);
    crop_clear(&crop);
}
