#include "detector/hog.h"

#include <math.h>

#include "tests/support/batch.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static uint8_t sample[BATCH_WIDTH * CHANNELS * BATCH_HEIGHT];
static Bins integral[(BATCH_WIDTH + 1) * (BATCH_HEIGHT + 1)];
static Patch patch;
static Random rng = {1};

static void set_up(void)
{
    fill_random(sample, sizeof sample, &rng);
    patch = integrate_sample(integral, &BATCH_WINDOW, sample);
}

TestSuite(hog, .init = set_up);

/* In the descriptor's unit. The window's cells count by how much of each lies in the box. */
static double direct_mean(Box box, int bin)
{
    double sum = 0;
    for (int i = 0; i < (int)sizeof sample; i++) {
        Cell cell = window_cell(&BATCH_WINDOW, i);
        if (cell.channel == CHANNELS - ORIENTATIONS + bin)
            sum += (float)sample[i] * box_overlap(box, (Box){(float)cell.x, (float)cell.y, 1, 1});
    }
    return sum / box_area(box) / 64;
}

static void expect_direct_means(const HogDescriptor *h, Box first)
{
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        Box box = first;
        box.x += cell % 2 ? box.w : 0;
        box.y += cell / 2 ? box.h : 0;
        for (int bin = 0; bin < BINS; bin++)
            cr_assert_float_eq(h->of[cell][bin], direct_mean(box, bin), 1e-3);
    }
}

static void expect_described(Box first)
{
    float corners[CORNERS] = {first.x, first.y, first.x + first.w, first.y + first.h};
    HogDescriptor h = block_describe(corners, patch);
    expect_direct_means(&h, first);
}

Test(hog, describes_whole_cells_as_direct_sums_do)
{
    expect_described((Box){0, 0, 1, 1});
    expect_described((Box){3, 1, 2, 5});
    expect_described((Box){0, 0, BATCH_WIDTH / 2.0F, BATCH_HEIGHT / 2.0F});
}

Test(hog, describes_parts_of_cells_as_direct_sums_do)
{
    for (int i = 0; i < 50; i++) {
        expect_described((Box){random_between(&rng, 0, 4), random_between(&rng, 0, 4),
                               random_between(&rng, 1, 4), random_between(&rng, 1, 6)});
    }
}

/* The address sanitizer sees any read beyond the integral. */
Test(hog, reads_up_to_the_far_edges_and_no_further)
{
    for (int i = 0; i < 50; i++) {
        float w = i ? random_between(&rng, 1, BATCH_WIDTH / 2.0F) : 1;
        float h = i ? random_between(&rng, 1, BATCH_HEIGHT / 2.0F) : 1;
        Box first = {BATCH_WIDTH - 2 * w, BATCH_HEIGHT - 2 * h, w, h};
        expect_described(first);

        /* With no direction and no threshold, the slope by beta is 2/pi h. */
        HogBlock block = {.corners = {first.x, first.y, first.x + w, first.y + h}}, gradient;
        block_gradient(&block, patch, &gradient);
        for (int k = 0; k < BLOCK_CELLS * BINS; k++)
            gradient.direction.of[k / BINS][k % BINS] *= (float)M_PI_2;
        expect_direct_means(&gradient.direction, first);
    }
}

Test(hog, sees_a_shifted_patch_as_a_shifted_block)
{
    HogDescriptor h = block_describe((float[]){0.5F, 1, 2, 3.25F}, patch_shifted(patch, 3, 5));
    expect_direct_means(&h, (Box){3.5F, 6, 1.5F, 2.25F});
}

Test(hog, squashes_as_the_arctangent_does)
{
    for (int i = -3000; i <= 3000; i++) {
        float excess = sinhf((float)i / 200);
        cr_assert_float_eq(squash(excess), M_2_PI * atanf(excess), 2e-6);
    }
    cr_expect_float_eq(squash(-INFINITY), -1, 2e-6);
}

Test(hog, scores_the_sum_of_equation_1)
{
    enum { COUNT = 37 };
    HogBlock blocks[COUNT];
    double sum = 0;
    for (int m = 0; m < COUNT; m++) {
        Box first = {(float)m / 8, 2, 3, 4};
        blocks[m] = (HogBlock){.corners = {first.x, 2, first.x + 3, 6}, .threshold = 3};
        blocks[m].direction.of[0][m % ORIENTATIONS] = 2;
        double vote = M_2_PI * atan(2 * direct_mean(first, m % ORIENTATIONS) - 3);
        cr_expect_float_eq(block_vote(&blocks[m], patch), vote, 1e-4);
        sum += vote;
        cr_expect_float_eq(blocks_score(blocks, m + 1, patch), sum, 1e-3);
    }
}
