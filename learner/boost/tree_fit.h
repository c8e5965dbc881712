/* Fits one shallow tree to weighted samples, on every core. */
#pragma once

#include "base/random.h"
#include "detector/cascade.h"

/* A multiple of KERNEL_LANES. The stride is an odd number of cache lines, so that the rows of
 * different cells do not compete for the same cache sets. */
enum { TABLE_CAPACITY = 8192, TABLE_STRIDE = TABLE_CAPACITY + KERNEL_LANES };

/* Samples transposed, so that one cell of all of them is one row. A row of zeros comes last. */
typedef struct {
    const Window *window;
    uint8_t *cells;
    int count;
    uint8_t labels[TABLE_CAPACITY];
    float weights[TABLE_CAPACITY];
} SampleTable;

/* Leaves are Real AdaBoost's half log odds, times `rate`. `effort`, from 1 to 4, multiplies the
 * features tried. `votes` gets the tree's vote on each sample. */
Tree tree_fit(const SampleTable *table, float rate, int effort, Random *random,
              int votes[TABLE_CAPACITY]);
