#include "learner/boost/gentleboost.h"

#include <math.h>
#include <omp.h>

#include "learner/boost/lda.h"
#include "tests/support/batch.h"
#include "tests/support/expect.h"

enum { BLOCKS = 12 };

static HogBlock blocks[BLOCKS];
static Batch batch, unseen;
static Random rng = {1};

static void clean_up(void)
{
    batch_clear(&batch);
    batch_clear(&unseen);
}

TestSuite(gentleboost, .fini = clean_up);

static void boost(int count)
{
    for (int n = 0; n < batch.count; n++)
        batch.samples[n].weight = 1;
    cr_assert(gentleboost_train(blocks, count, BATCH_GRID, batch.samples, batch.count, &(Random){2},
                                &(Progress){0}));
}

Test(gentleboost, counts_the_blocks_that_fit)
{
    /* Cells of 2 and 3 have 5 and 4 places across, and 7 and 6 down. */
    cr_expect_eq(block_grid_size(BATCH_GRID), (5 + 4) * (7 + 6));
}

Test(gentleboost, picks_the_block_that_fits_the_mark)
{
    batch = batch_new(1000, (Box){4, 8, 6, 4}, 20, &rng);
    boost(1);
    cr_expect_arr_eq(blocks[0].corners, ((float[]){4, 8, 7, 10}), sizeof blocks[0].corners);
}

Test(gentleboost, beats_its_first_block_on_unseen_samples)
{
    const Box everywhere = {0, 0, BATCH_WIDTH, BATCH_HEIGHT};
    batch = batch_new(2 * LDA_MAX_SAMPLES, everywhere, 10, &rng);
    unseen = batch_new(500, everywhere, 10, &rng);
    boost(BLOCKS);
    cr_expect_lt(batch_error(unseen, blocks, BLOCKS), batch_error(unseen, blocks, 1) / 2);
}

Test(gentleboost, leaves_weights_that_fall_exponentially_with_the_margin)
{
    batch = batch_new(50, (Box){4, 8, 3, 3}, 15, &rng);
    boost(3);
    double losses[50], total = 0;
    for (int n = 0; n < batch.count; n++) {
        HogSample each = batch.samples[n];
        total += losses[n] = expf(-class_sign(each.label) * blocks_score(blocks, 3, each.patch));
    }
    for (int n = 0; n < batch.count; n++)
        cr_expect_float_eq(batch.samples[n].weight, losses[n] / total, 1e-6);
}

Test(gentleboost, gives_the_same_blocks_on_any_number_of_threads)
{
    batch = batch_new(LDA_MAX_SAMPLES + 100, (Box){4, 8, 3, 3}, 15, &rng);
    omp_set_num_threads(1);
    boost(2);
    HogBlock alone[] = {blocks[0], blocks[1]};
    omp_set_num_threads(3);
    boost(2);
    cr_expect_arr_eq(blocks, alone, sizeof alone);
}

Test(gentleboost, selects_the_samples_nearest_the_boundary_first)
{
    batch = batch_new(100, (Box){4, 8, 3, 3}, 15, &rng);
    boost(2);
    double error = batch_squared_error(batch, blocks);
    cr_assert(gentleboost_select(blocks, 2, batch.samples, batch.count));
    for (int n = 1; n < batch.count; n++) {
        cr_expect_lt(fabsf(blocks_score(blocks, 2, batch.samples[n - 1].patch)),
                     fabsf(blocks_score(blocks, 2, batch.samples[n].patch)));
    }
    cr_expect_float_eq(batch_squared_error(batch, blocks), error, 1e-9,
                       "each keeps its label and weight");
}
