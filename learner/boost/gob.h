/* Gradient-based online boosting: Algorithm 2 of Liu and Yu (2007). Rather than search for new
 * blocks, it moves each one's corners, direction and threshold down the gradient of its weighted
 * squared error on the new samples. It allocates nothing. */
#pragma once

#include "detector/hog.h"

/* The paper's step has no size, and adds pixels to weights. These give each its own. */
typedef struct {
    int width, height;    /* of the window, which blocks stay inside */
    float corner_rate;    /* square cells */
    float direction_rate; /* divided by the variance, or the scatter, of the block's histograms */
    float threshold_rate;
    int max_steps; /* for each block */
} GobSettings;

/* Equations 3 and 4: returns the error, and gives its derivative by each parameter. */
float gob_error(const HogBlock *block, const HogSample *samples, int count, HogBlock *gradient);

/* Boosting starts from the samples' weights and leaves its own in them. */
void gob_update(HogBlock *blocks, int count, HogSample *samples, int sample_count,
                const GobSettings *settings);

/* The same, for thousands of samples. A block's bins rise and fall together, so the plain gradient
 * of its direction follows their common swing and little else. This one divides it by their
 * scatter, which a few samples could not measure. It also reweighs the samples at half strength. */
void gob_update_batch(HogBlock *blocks, int count, HogSample *samples, int sample_count,
                      const GobSettings *settings);

/* For gob_update_batch, once given the window's size. Tuned on batches of about 2,500 crops of
 * people and background (docs/gob.md), where half or twice these rates do almost as well. */
static const GobSettings GOB_FOR_BATCHES = {
    .corner_rate = 3,
    .direction_rate = 0.05F,
    .threshold_rate = 0.5F,
    .max_steps = 1,
};
