/* Fits one shallow tree to weighted samples, on every core. */
#pragma once

#include "base/random.h"
#include "detector/cascade.h"
#include "detector/model.h"

/* A multiple of KERNEL_LANES. The stride is an odd number of cache lines, so that the rows of
 * different cells do not compete for the same cache sets. */
enum { TABLE_CAPACITY = 8192, TABLE_STRIDE = TABLE_CAPACITY + KERNEL_LANES };

/* Samples transposed, so that one cell of all of them is one row. A row of zeros comes last. */
typedef struct {
    const Window *window;
    uint8_t *cells;
    int count;
    uint8_t sides[TABLE_CAPACITY];
    float weights[TABLE_CAPACITY];
} Table;

/* Leaves are Real AdaBoost's half log odds, times `rate`. `effort`, from 1 to 4, multiplies the
 * features tried. `votes` gets the tree's vote on each sample. */
Tree tree_fit(const Table *table, float rate, int effort, Random *random,
              int votes[TABLE_CAPACITY]);
