#include "learner/boost/gob.h"

#include <math.h>

#include "base/float4.h"
#include "base/numbers.h"
#include "base/yield.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/lda.h"

/* Cells. Beyond the first, the gradient says nothing of what a corner will find. */
static const float LONGEST_MOVE = 0.5F, SMALLEST_CELL = 1;

/* Keeps the step finite for a block that sees the same in every sample. */
static const float LEAST_VARIANCE = 1e-2F;

/* At full strength a batch's weight gathers on a few samples, which later blocks chase. */
static const float BATCH_REWEIGHING = 0.5F;

static inline void add_scaled(HogDescriptor *restrict sum, float scale, const HogDescriptor *term)
{
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            sum->of[cell][k] += scale * term->of[cell][k];
    }
}

/* The weighted mean and variance of the samples' histograms. */
typedef struct {
    HogDescriptor mean;
    float variance; /* summed over the dimensions */
} HogMoments;

static float error_and_moments(const HogBlock *block, const HogSample *samples, int count,
                               HogBlock *gradient, HogMoments *moments)
{
    float error = 0, mean_square = 0;
    HogBlock total = {0};
    HogDescriptor mean = {0};
    for (const HogSample *each = samples; each < samples + count; each++) {
        HogBlock slope;
        float residual = block_gradient(block, each->patch, &slope) - class_sign(each->label);
        float factor = 2 * each->weight * residual;
        error += each->weight * residual * residual;
        for (int c = 0; c < CORNERS; c++)
            total.corners[c] += factor * slope.corners[c];
        add_scaled(&total.direction, factor, &slope.direction);
        total.threshold += factor * slope.threshold;

        /* By equation 5, h is the slope by beta over minus the slope by t. */
        float to_h = -1 / slope.threshold;
        add_scaled(&mean, each->weight * to_h, &slope.direction);
        mean_square +=
            each->weight * to_h * to_h * descriptor_dot(&slope.direction, &slope.direction);
    }
    *gradient = total;
    *moments =
        (HogMoments){mean, fmaxf(mean_square - descriptor_dot(&mean, &mean), LEAST_VARIANCE)};
    return error;
}

float gob_error(const HogBlock *block, const HogSample *samples, int count, HogBlock *gradient)
{
    return error_and_moments(block, samples, count, gradient, &(HogMoments){0});
}

/* Both cells, from `start` on, must fit in `size`. */
static void keep_inside(float *start, float *end, int size)
{
    float length = clamp_float(*end - *start, SMALLEST_CELL, (float)size / 2);
    *start = clamp_float(*start, 0, (float)size - 2 * length);
    *end = *start + length;
}

typedef struct {
    HogSample *samples;
    int count;
    const GobSettings *settings;
    bool whiten;
    float reweighing; /* its strength */
} Descent;

/* The direction turns about the histograms' mean, with the threshold following. Turned about zero,
 * far from every histogram, it would mostly shift all the votes alike. */
static void step_direction(HogBlock *block, const HogBlock *gradient, const HogMoments *moments,
                           const Descent *descent)
{
    HogDescriptor step = gradient->direction;
    add_scaled(&step, gradient->threshold, &moments->mean);
    float rate = descent->settings->direction_rate;
    if (descent->whiten)
        lda_whiten(&step, block, descent->samples, descent->count);
    else
        rate /= moments->variance;
    add_scaled(&block->direction, -rate, &step);
    block->threshold -= rate * descriptor_dot(&step, &moments->mean);
}

static HogBlock step_down(HogBlock block, const HogBlock *gradient, const HogMoments *moments,
                          const Descent *descent)
{
    const GobSettings *settings = descent->settings;
    step_direction(&block, gradient, moments, descent);
    block.threshold -= settings->threshold_rate * gradient->threshold;
    for (int c = 0; c < CORNERS; c++)
        block.corners[c] -=
            clamp_float(settings->corner_rate * gradient->corners[c], -LONGEST_MOVE, LONGEST_MOVE);
    keep_inside(&block.corners[X0], &block.corners[X1], settings->width);
    keep_inside(&block.corners[Y0], &block.corners[Y1], settings->height);
    return block;
}

/* Steps 2(a) and 2(b). */
static void descend(HogBlock *block, const Descent *descent)
{
    HogBlock gradient;
    HogMoments moments;
    float error = error_and_moments(block, descent->samples, descent->count, &gradient, &moments);
    for (int step = 0; step < descent->settings->max_steps; step++) {
        HogBlock moved = step_down(*block, &gradient, &moments, descent);
        float new_error =
            error_and_moments(&moved, descent->samples, descent->count, &gradient, &moments);
        if (!(new_error < error))
            return;
        *block = moved;
        error = new_error;
    }
}

/* Algorithm 2. */
static void boost(HogBlock *blocks, int count, const Descent *descent)
{
    gentleboost_normalise(descent->samples, descent->count);
    for (HogBlock *block = blocks; block < blocks + count; block++) {
        yield_point();
        descend(block, descent);
        gentleboost_reweigh(block, descent->reweighing, descent->samples, descent->count);
    }
}

void gob_update(HogBlock *blocks, int count, HogSample *samples, int sample_count,
                const GobSettings *settings)
{
    boost(blocks, count, &(Descent){samples, sample_count, settings, .reweighing = 1});
}

void gob_update_batch(HogBlock *blocks, int count, HogSample *samples, int sample_count,
                      const GobSettings *settings)
{
    boost(blocks, count,
          &(Descent){samples, sample_count, settings, .whiten = true,
                     .reweighing = BATCH_REWEIGHING});
}
