/* The weak classifier of Liu and Yu, "Gradient Feature Selection for Online Boosting" (2007):
 *
 *     f = 2/pi atan(beta . h(x0, y0, x1, y1) - t)                                  (equation 1)
 *
 * where h is the histograms of oriented gradients in a block of 2x2 cells. They are sums over the
 * detector's own orientation channels, read from an integral histogram. The integral is
 * interpolated, so corners need not be whole numbers and f can be differentiated by them.
 *
 * Unlike the paper's, h is a mean rather than a sum: growing a block then changes what it sees, and
 * not also the size of its vote. */
#pragma once

#include <math.h>

#include "detector/pyramid.h"
#include "detector/window.h"

enum {
    BLOCK_CELLS = 4, /* two by two, in reading order */
    BINS = 8,        /* the ORIENTATIONS, and zeros to fill a vector */
};

/* A histogram for each cell of a block, or a direction in their space. */
typedef struct {
    float of[BLOCK_CELLS][BINS];
} HogDescriptor;

enum { X0, Y0, X1, Y1, CORNERS };

typedef struct {
    /* The block's top left cell, in the window's cells; the other three adjoin it. */
    float corners[CORNERS];
    HogDescriptor direction; /* beta */
    float threshold;         /* t */
} HogBlock;

typedef struct {
    float of[BINS];
} Bins;

/* One window of an integral histogram, which may be larger than the window. */
typedef struct {
    const Bins *origin;
    ptrdiff_t stride;
} Patch;

/* A labelled patch. */
typedef struct {
    Patch patch;
    Class label;
    float weight; /* before boosting, in any unit */
} HogSample;

/* The entries that the integral histogram of so many cells takes. */
static inline int integral_size(int width, int height)
{
    return (width + 1) * (height + 1);
}

/* Fills `integral`, and returns the patch at its top left. */
Patch integrate_tile(Bins *integral, const ChannelTile *tile);
Patch integrate_sample(Bins *integral, const Window *window, const uint8_t *sample);

static inline Patch patch_shifted(Patch patch, int x, int y)
{
    return (Patch){patch.origin + y * patch.stride + x, patch.stride};
}

/* h, by equation 6. The block must lie in the patch, with cells at least one wide and tall. */
HogDescriptor block_describe(const float corners[CORNERS], Patch patch);

float descriptor_dot(const HogDescriptor *a, const HogDescriptor *b);

/* f, for a projection from which the threshold has been taken: 2/pi atan, to within 2e-6. For e
 * from 0 up, atan e = pi/4 + atan x, where x = (e - 1) / (e + 1) lies within 1 of zero. The
 * polynomial is a minimax fit there. Unlike atanf, it has no branches and can be vectorised. */
static inline float squash(float excess)
{
    float x = 1 - 2 / (fabsf(excess) + 1), x2 = x * x, x4 = x2 * x2;
    float low = 0.636604279F - 0.211730303F * x2;
    float middle = 0.123054582F - 0.0737090817F * x2;
    float high = 0.0330555105F - 0.00727498622F * x2;
    return copysignf(0.5F + x * (low + x4 * (middle + x4 * high)), excess);
}

/* f, from -1 to 1. */
float block_vote(const HogBlock *block, Patch patch);

/* Returns f, and gives its derivative by each parameter in that parameter's place in `gradient`:
 * equations 5 and 7. */
float block_gradient(const HogBlock *block, Patch patch, HogBlock *gradient);

/* F, the strong classifier: the sum of the votes. */
float blocks_score(const HogBlock *blocks, int count, Patch patch);

/* The sign of a class in boosting: 1 for an object and -1 for background. */
static inline float class_sign(Class label)
{
    return label == OBJECT ? 1 : -1;
}
