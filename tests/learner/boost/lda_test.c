#include "learner/boost/lda.h"

#include <math.h>

#include "tests/support/batch.h"
#include "tests/support/expect.h"

/* The block's last cell. */
static const Box MARK = {5, 7, 3, 3};

static HogBlock block = {.corners = {2, 4, 5, 7}};
static Batch batch;
static Random rng = {1};

static void clean_up(void)
{
    batch_clear(&batch);
}

TestSuite(lda, .fini = clean_up);

static float fit(void)
{
    return lda_fit(&block, batch.samples, batch.count);
}

Test(lda, points_at_the_bin_that_differs)
{
    batch = batch_new(LDA_MAX_SAMPLES, MARK, 60, &rng);
    fit();
    float length = sqrtf(descriptor_dot(&block.direction, &block.direction));
    cr_expect_gt(block.direction.of[3][ORIENTATIONS - 1], 0.95 * length);
    cr_expect_lt(batch_error(batch, &block, 1), 0.02);
}

/* (S + ridge) beta = the difference of the means, where the ridge is a tenth of S's mean diagonal.
 */
Test(lda, solves_the_weighted_equations_of_fisher)
{
    enum { COUNT = 40, SIZE = BLOCK_CELLS * BINS };
    batch = batch_new(COUNT, MARK, 30, &rng);
    for (int n = 0; n < COUNT; n++)
        batch.samples[n].weight = random_between(&rng, 0, 1);
    gentleboost_normalise(batch.samples, COUNT);
    memcpy(block.corners, (float[]){2.3F, 4.6F, 4.8F, 6.1F}, sizeof block.corners);
    fit();

    float h[COUNT][SIZE], beta[SIZE], means[CLASSES][SIZE] = {0}, masses[CLASSES] = {0};
    memcpy(beta, &block.direction, sizeof beta);
    for (int n = 0; n < COUNT; n++)
        masses[batch.samples[n].label] += batch.samples[n].weight;
    for (int n = 0; n < COUNT; n++) {
        HogSample each = batch.samples[n];
        memcpy(h[n], block_describe(block.corners, each.patch).of, sizeof h[n]);
        for (int i = 0; i < SIZE; i++)
            means[each.label][i] += each.weight / masses[each.label] * h[n][i];
    }
    double product[SIZE] = {0}, trace = 0;
    for (int n = 0; n < COUNT; n++) {
        HogSample each = batch.samples[n];
        for (int i = 0; i < SIZE; i++) {
            double weighted = each.weight * (h[n][i] - means[each.label][i]);
            trace += weighted * (h[n][i] - means[each.label][i]);
            for (int j = 0; j < SIZE; j++)
                product[i] += weighted * (h[n][j] - means[each.label][j]) * beta[j];
        }
    }
    double ridge = 0.1 * trace / (BLOCK_CELLS * ORIENTATIONS) + 1e-4;
    for (int i = 0; i < SIZE; i++)
        cr_expect_float_eq(product[i] + ridge * beta[i], means[OBJECT][i] - means[BACKGROUND][i],
                           1e-4);
}

/* Noise of variance v in each cell of the window has v / 9 in the mean of nine. */
Test(lda, whitens_by_the_scatter_of_any_number_of_samples)
{
    batch = batch_new(3 * LDA_MAX_SAMPLES + 100, MARK, 100, &rng);
    const double variance = 128.0 * 128 / 12 / (64 * 64) / 9;
    HogDescriptor step = {.of[0][1] = 1, .of[3][ORIENTATIONS - 1] = -2}, whitened = step;
    lda_whiten(&whitened, &block, batch.samples, batch.count);
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            cr_expect_float_eq(whitened.of[cell][k] * variance, step.of[cell][k], 0.2);
    }
}

Test(lda, returns_the_least_error_of_any_threshold)
{
    batch = batch_new(400, MARK, 20, &rng);
    for (int n = 0; n < batch.count; n++)
        batch.samples[n].weight *= batch.samples[n].label == OBJECT ? 0.5F : 1.5F;
    float error = fit();
    double actual = batch_squared_error(batch, &block);
    cr_expect_float_eq(error, actual, 0.01);
    for (int i = -40; i <= 40; i++) {
        HogBlock other = block;
        other.threshold += (float)i / 10;
        cr_expect_gt(batch_squared_error(batch, &other), actual - 1e-3);
    }
}

Test(lda, separates_one_sample_from_another)
{
    batch = batch_new(2, MARK, 0, &rng);
    fit();
    cr_expect_eq(batch_error(batch, &block, 1), 0);
}

Test(lda, abstains_when_the_classes_look_the_same)
{
    batch = batch_new(1, MARK, 0, &rng);
    Patch patch = batch.samples[0].patch;
    float error =
        lda_fit(&block, (HogSample[]){{patch, OBJECT, 0.5F}, {patch, BACKGROUND, 0.5F}}, 2);
    cr_expect_float_eq(error, 1, 1e-3);
    cr_expect_float_eq(block_vote(&block, patch), 0, 1e-2);
}

Test(lda, stays_finite_with_one_class_only)
{
    batch = batch_new(1, MARK, 0, &rng);
    cr_expect(isfinite(fit()));
    cr_expect(isfinite(block_vote(&block, batch.samples[0].patch)));
}
