/* Offline GentleBoost of HOG blocks: Algorithm 1 of Liu and Yu (2007), plain and selective. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/hog.h"

/* Labelled samples, made ready for HOG blocks. */
typedef struct {
    const Window *window;
    HogSample *items;
    int count;
    Bins *integrals;
} HogSamples;

/* Makes room for `capacity`, and borrows the window. False when out of memory, after which it must
 * still be cleared. */
bool hog_samples_init(HogSamples *samples, const Window *window, int capacity);
void hog_samples_clear(HogSamples *samples);

/* With a weight of 1. */
void hog_samples_add(HogSamples *samples, const uint8_t *sample, Class label);

/* The hypothesis space: cells of these sizes, each at every position `stride` apart. */
typedef struct {
    int width, height;     /* of the window */
    int smallest, largest; /* side of a cell; sizes grow by about half each time */
    int stride;
} BlockGrid;

int block_grid_size(BlockGrid grid);

/* Fills `blocks`, searching the whole grid for each on every core. Boosting starts from the
 * samples' weights and leaves its own in them. False when out of memory. */
bool gentleboost_train(HogBlock *blocks, int count, BlockGrid grid, HogSample *samples,
                       int sample_count, Random *random, const Progress *progress);

/* Step 1: scales the weights to sum to 1. */
void gentleboost_normalise(HogSample *samples, int count);

/* Step 2(c), with the block's votes multiplied by `strength`, which in the paper is 1. */
void gentleboost_reweigh(const HogBlock *block, float strength, HogSample *samples, int count);

/* Offline selective boosting retrains on the samples that the present blocks are least sure of.
 * This sorts those to the front. False when out of memory. */
bool gentleboost_select(const HogBlock *blocks, int count, HogSample *samples, int sample_count);
