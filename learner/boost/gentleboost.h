/* Offline GentleBoost of HOG blocks: Algorithm 1 of Liu and Yu (2007), plain and selective. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/hog.h"

/* The hypothesis space: cells of these sizes, each at every position `stride` apart. */
typedef struct {
    int width, height;     /* of the window */
    int smallest, largest; /* side of a cell; sizes grow by about half each time */
    int stride;
} BlockGrid;

int block_grid_size(BlockGrid grid);

/* Fills `blocks`, searching the whole grid for each on every core. ClassifierOps starts from the
 * HOG samples' weights and leaves its own in them. False when out of memory. */
bool gentleboost_train(HogBlock *blocks, int count, BlockGrid grid, HogSample *hog_samples,
                       int hog_sample_count, Random *random, const Progress *progress);

/* Step 1: scales the weights to sum to 1. */
void gentleboost_normalise(HogSample *hog_samples, int count);

/* Step 2(c), with the block's votes multiplied by `strength`, which in the paper is 1. */
void gentleboost_reweigh(const HogBlock *block, float strength, HogSample *hog_samples, int count);

/* Offline selective boosting retrains on the HOG samples that the present blocks are least sure of.
 * This sorts those to the front. False when out of memory. */
bool gentleboost_select(const HogBlock *blocks, int count, HogSample *hog_samples,
                        int hog_sample_count);

/* Labelled samples, made ready for HOG blocks. */

typedef struct {
    const Window *window;
    HogSample *items;
    int count;
    Bins *integrals;
} HogSamples;

/* Makes room for `capacity`, and borrows the window. False when out of memory, after which it must
 * still be cleared. */
bool hog_samples_init(HogSamples *hog_samples, const Window *window, int capacity);
void hog_samples_clear(HogSamples *hog_samples);

/* With a weight of 1. */
void hog_samples_add(HogSamples *hog_samples, const uint8_t *sample, Class side);
