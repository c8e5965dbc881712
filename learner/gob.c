#include "learner/gob.h"

#include <math.h>

#include "detector/courtesy.h"
#include "detector/numbers.h"
#include "learner/gentle.h"
#include "learner/lda.h"
#include "learner/quad.h"

/* Cells. Beyond the first, the gradient says nothing of what a corner will find. */
static const float LONGEST_MOVE = 0.5F, SMALLEST_CELL = 1;

/* Keeps the step finite for a block that sees the same in every specimen. */
static const float LEAST_VARIANCE = 1e-2F;

/* At full strength a batch's weight gathers on a few specimens, which later blocks chase. */
static const float BATCH_REWEIGHING = 0.5F;

static inline void add_scaled(Descriptor *restrict sum, float scale, const Descriptor *term)
{
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            sum->of[cell][k] += scale * term->of[cell][k];
    }
}

/* Where the specimens' histograms lie, by their weights. */
typedef struct {
    Descriptor mean;
    float variance; /* summed over the dimensions */
} Cloud;

static float survey_error(const Block *block, const Specimen *specimens, int count, Block *gradient,
                          Cloud *cloud)
{
    float error = 0, mean_square = 0;
    Block total = {0};
    Descriptor mean = {0};
    for (const Specimen *each = specimens; each < specimens + count; each++) {
        Block slope;
        float miss = block_gradient(block, each->patch, &slope) - side_sign(each->side);
        float pull = 2 * each->weight * miss;
        error += each->weight * miss * miss;
        for (int c = 0; c < CORNERS; c++)
            total.corners[c] += pull * slope.corners[c];
        add_scaled(&total.direction, pull, &slope.direction);
        total.threshold += pull * slope.threshold;

        /* By equation 5, h is the slope by beta over minus the slope by t. */
        float to_h = -1 / slope.threshold;
        add_scaled(&mean, each->weight * to_h, &slope.direction);
        mean_square +=
            each->weight * to_h * to_h * descriptor_dot(&slope.direction, &slope.direction);
    }
    *gradient = total;
    *cloud = (Cloud){mean, fmaxf(mean_square - descriptor_dot(&mean, &mean), LEAST_VARIANCE)};
    return error;
}

float gob_error(const Block *block, const Specimen *specimens, int count, Block *gradient)
{
    return survey_error(block, specimens, count, gradient, &(Cloud){0});
}

/* Both cells, from `start` on, must fit in `size`. */
static void keep_inside(float *start, float *end, int size)
{
    float length = clamp_float(*end - *start, SMALLEST_CELL, (float)size / 2);
    *start = clamp_float(*start, 0, (float)size - 2 * length);
    *end = *start + length;
}

typedef struct {
    Specimen *specimens;
    int count;
    const GobSettings *settings;
    bool whiten;
    float reweighing; /* its strength */
} Descent;

/* The direction turns about the cloud's mean, with the threshold following. Turned about zero, far
 * from every histogram, it would mostly shift all the votes alike. */
static void turn(Block *block, const Block *gradient, const Cloud *cloud, const Descent *descent)
{
    Descriptor step = gradient->direction;
    add_scaled(&step, gradient->threshold, &cloud->mean);
    float rate = descent->settings->direction_rate;
    if (descent->whiten)
        lda_whiten(&step, block, descent->specimens, descent->count);
    else
        rate /= cloud->variance;
    add_scaled(&block->direction, -rate, &step);
    block->threshold -= rate * descriptor_dot(&step, &cloud->mean);
}

static Block step_down(Block block, const Block *gradient, const Cloud *cloud,
                       const Descent *descent)
{
    const GobSettings *settings = descent->settings;
    turn(&block, gradient, cloud, descent);
    block.threshold -= settings->threshold_rate * gradient->threshold;
    for (int c = 0; c < CORNERS; c++)
        block.corners[c] -=
            clamp_float(settings->corner_rate * gradient->corners[c], -LONGEST_MOVE, LONGEST_MOVE);
    keep_inside(&block.corners[X0], &block.corners[X1], settings->width);
    keep_inside(&block.corners[Y0], &block.corners[Y1], settings->height);
    return block;
}

/* Steps 2(a) and 2(b). */
static void descend(Block *block, const Descent *descent)
{
    Block gradient;
    Cloud cloud;
    float error = survey_error(block, descent->specimens, descent->count, &gradient, &cloud);
    for (int step = 0; step < descent->settings->max_steps; step++) {
        Block moved = step_down(*block, &gradient, &cloud, descent);
        float new_error =
            survey_error(&moved, descent->specimens, descent->count, &gradient, &cloud);
        if (!(new_error < error))
            return;
        *block = moved;
        error = new_error;
    }
}

/* Algorithm 2. */
static void boost(Block *blocks, int count, const Descent *descent)
{
    gentle_normalise(descent->specimens, descent->count);
    for (Block *block = blocks; block < blocks + count; block++) {
        give_way();
        descend(block, descent);
        gentle_reweigh(block, descent->reweighing, descent->specimens, descent->count);
    }
}

void gob_update(Block *blocks, int count, Specimen *specimens, int specimen_count,
                const GobSettings *settings)
{
    boost(blocks, count, &(Descent){specimens, specimen_count, settings, .reweighing = 1});
}

void gob_update_batch(Block *blocks, int count, Specimen *specimens, int specimen_count,
                      const GobSettings *settings)
{
    boost(blocks, count,
          &(Descent){specimens, specimen_count, settings, .whiten = true,
                     .reweighing = BATCH_REWEIGHING});
}
