/* Offline GentleBoost of HOG blocks: Algorithm 1 of Liu and Yu (2007), plain and selective. */
#pragma once

#include "learner/hog.h"
#include "learner/progress.h"
#include "learner/random.h"

/* The hypothesis space: cells of these sizes, each at every position `stride` apart. */
typedef struct {
    int width, height;     /* of the window */
    int smallest, largest; /* side of a cell; sizes grow by about half each time */
    int stride;
} BlockGrid;

int block_grid_size(BlockGrid grid);

/* Fills `blocks`, searching the whole grid for each on every core. Boosting starts from the
 * specimens' weights and leaves its own in them. False when out of memory. */
bool gentle_boost(Block *blocks, int count, BlockGrid grid, Specimen *specimens, int specimen_count,
                  Random *random, const Progress *progress);

/* Step 1: scales the weights to sum to 1. */
void gentle_normalise(Specimen *specimens, int count);

/* Step 2(c), with the block's votes multiplied by `strength`, which in the paper is 1. */
void gentle_reweigh(const Block *block, float strength, Specimen *specimens, int count);

/* Offline selective boosting retrains on the specimens that the present blocks are least sure of.
 * This sorts those to the front. False when out of memory. */
bool gentle_select(const Block *blocks, int count, Specimen *specimens, int specimen_count);
