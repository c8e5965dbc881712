#include "learner/boost/gob.h"

#include <math.h>

#include "learner/boost/lda.h"
#include "tests/support/batch.h"
#include "tests/support/expect.h"

enum { PARAMETERS = sizeof(HogBlock) / sizeof(float) };

static GobSettings settings = {
    .width = BATCH_WIDTH,
    .height = BATCH_HEIGHT,
    .corner_rate = 1,
    .direction_rate = 1,
    .threshold_rate = 0.5F,
    .max_steps = 10,
};
static Batch batch, later;
static Random rng = {1};

static void clean_up(void)
{
    batch_clear(&batch);
    batch_clear(&later);
}

TestSuite(gob, .fini = clean_up);

typedef union {
    HogBlock block;
    float at[PARAMETERS];
} Parameters;

static double central_difference(Parameters parameters, int index)
{
    const float step = 0.01F;
    parameters.at[index] += step;
    double above = batch_squared_error(batch, &parameters.block);
    parameters.at[index] -= 2 * step;
    return (above - batch_squared_error(batch, &parameters.block)) / (2 * step);
}

/* The slope jumps where a point crosses into another cell, so all nine keep clear of that. */
static void place_clear_of_edges(float *start, float *end)
{
    *start = (float)random_below(&rng, 3) + random_between(&rng, 0.1F, 0.3F);
    *end = *start + (float)(1 + random_below(&rng, 3)) + random_between(&rng, 0, 0.3F);
}

static HogBlock random_block(Patch centre)
{
    HogBlock block = {0};
    place_clear_of_edges(&block.corners[X0], &block.corners[X1]);
    place_clear_of_edges(&block.corners[Y0], &block.corners[Y1]);
    for (int k = 0; k < BLOCK_CELLS * ORIENTATIONS; k++)
        block.direction.of[k / ORIENTATIONS][k % ORIENTATIONS] = random_within(&rng, 1);
    HogDescriptor h = block_describe(block.corners, centre);
    block.threshold = descriptor_dot(&block.direction, &h) + random_within(&rng, 1);
    return block;
}

/* One HOG sample tests equations 5 and 7 alone, and several test equation 4. */
Test(gob, has_the_gradient_that_finite_differences_give)
{
    for (int trial = 0; trial < 40; trial++) {
        batch = batch_new(trial % 2 ? 9 : 1, (Box){2, 2, 3, 3}, 60, &rng);
        Parameters parameters = {random_block(batch.samples[0].patch)}, gradient;
        float error = gob_error(&parameters.block, batch.samples, batch.count, &gradient.block);
        cr_assert_float_eq(error, batch_squared_error(batch, &parameters.block), 1e-4);
        for (int i = 0; i < PARAMETERS; i++) {
            double expected = central_difference(parameters, i);
            cr_assert_float_eq(gradient.at[i], expected, 5e-3 + 5e-3 * fabs(expected),
                               "parameter %d: %g, not %g", i, gradient.at[i], expected);
        }
        batch_clear(&batch);
    }
}

static void update(HogBlock *blocks, int count, Batch on)
{
    for (int n = 0; n < on.count; n++)
        on.samples[n].weight = 1;
    gob_update(blocks, count, on.samples, on.count, &settings);
    for (int n = 0; n < on.count; n++)
        on.samples[n].weight = 1 / (float)on.count;
}

Test(gob, moves_a_block_after_its_mark)
{
    batch = batch_new(300, (Box){3, 5, 4, 4}, 40, &rng);
    later = batch_new(300, (Box){4.5F, 4, 4, 4}, 40, &rng);
    HogBlock block = {.corners = {3, 5, 5, 7}};
    lda_fit(&block, batch.samples, batch.count);
    double before = batch_squared_error(later, &block);

    settings.direction_rate = 0;
    update(&block, 1, later);
    cr_expect_float_eq(block.corners[X1], 6.5, 0.7);
    cr_expect_float_eq(block.corners[Y1], 6, 0.7);
    cr_expect_lt(batch_squared_error(later, &block), before / 2);
}

Test(gob, lowers_the_error_of_a_strong_classifier_on_samples_that_changed)
{
    enum { COUNT = 5 };
    HogBlock blocks[COUNT];
    batch = batch_new(300, (Box){3, 5, 4, 4}, 30, &rng);
    cr_assert(gentleboost_train(blocks, COUNT, BATCH_GRID, batch.samples, batch.count, &rng,
                                &(Progress){0}));
    batch_clear(&batch);
    batch = batch_new(300, (Box){5, 6, 4, 4}, 30, &rng);
    later = batch_new(300, (Box){5, 6, 4, 4}, 30, &rng);
    float before = batch_error(later, blocks, COUNT);
    update(blocks, COUNT, batch);
    cr_expect_lt(batch_error(later, blocks, COUNT), before / 2);
}

Test(gob, turns_a_block_to_its_mark_in_one_update_for_batches)
{
    batch = batch_new(1500, (Box){3, 5, 2, 2}, 60, &rng);
    later = batch_new(300, (Box){3, 5, 2, 2}, 60, &rng);
    HogBlock block = {.corners = {3, 5, 5, 7}};
    settings = GOB_FOR_BATCHES;
    settings.width = BATCH_WIDTH;
    settings.height = BATCH_HEIGHT;
    gob_update_batch(&block, 1, batch.samples, batch.count, &settings);
    cr_expect_lt(batch_error(later, &block, 1), 0.1);
}

/* Wild steps on noise drive blocks against every limit. The address sanitizer sees them read. */
Test(gob, keeps_blocks_in_the_window_and_never_raises_the_error)
{
    settings.corner_rate = 1000;
    int at_far_edges = 0;
    for (int trial = 0; trial < 200; trial++) {
        batch = batch_new(4, (Box){0}, 0, &rng);
        HogBlock block = random_block(batch.samples[0].patch);
        float *corners = block.corners, width = trial % 3 ? corners[X1] - corners[X0] : 6;
        if (trial % 2) {
            float height = corners[Y1] - corners[Y0];
            memcpy(corners,
                   (float[]){BATCH_WIDTH - 2 * width, BATCH_HEIGHT - 2 * height,
                             BATCH_WIDTH - width, BATCH_HEIGHT - height},
                   sizeof block.corners);
        }
        double before = batch_squared_error(batch, &block);
        update(&block, 1, batch);
        cr_assert_leq(batch_squared_error(batch, &block), before + 1e-5);

        float right = 2 * corners[X1] - corners[X0], bottom = 2 * corners[Y1] - corners[Y0];
        cr_assert(corners[X0] >= 0 && corners[Y0] >= 0);
        cr_assert(right < BATCH_WIDTH + 1e-5 && bottom < BATCH_HEIGHT + 1e-5);
        cr_assert(fminf(corners[X1] - corners[X0], corners[Y1] - corners[Y0]) > 1 - 1e-5);
        at_far_edges += right > BATCH_WIDTH - 1e-5 && bottom > BATCH_HEIGHT - 1e-5;
        batch_clear(&batch);
    }
    cr_expect_gt(at_far_edges, 0);
}

Test(gob, changes_nothing_without_samples)
{
    batch = batch_new(1, (Box){0}, 0, &rng);
    HogBlock before = random_block(batch.samples[0].patch), block = before;
    gob_update(&block, 1, batch.samples, 0, &settings);
    cr_expect_arr_eq(&block, &before, sizeof block);
}
