/* Gradient-based online boosting: Algorithm 2 of Liu and Yu (2007). Rather than search for new
 * blocks, it moves each one's corners, direction and threshold down the gradient of its weighted
 * squared error on the new specimens. It allocates nothing. */
#pragma once

#include "learner/hog.h"

/* The paper's step has no size, and adds pixels to weights. These give each its own. */
typedef struct {
    int width, height;    /* of the window, which blocks stay inside */
    float corner_rate;    /* square cells */
    float direction_rate; /* divided by the variance of the block's histograms */
    float threshold_rate;
    int max_steps; /* for each block */
} GobSettings;

/* Equations 3 and 4: returns the error, and gives its derivative by each parameter. */
float gob_error(const Block *block, const Specimen *specimens, int count, Block *gradient);

/* Boosting starts from the specimens' weights and leaves its own in them. */
void gob_update(Block *blocks, int count, Specimen *specimens, int specimen_count,
                const GobSettings *settings);
