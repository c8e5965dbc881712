/* Fits one shallow tree to weighted samples, on every core. */
#pragma once

#include "base/random.h"
#include "detector/cascade.h"

enum { TABLE_CAPACITY = 8192, MAX_TRIALS = 1024 };

/* Samples transposed, so that one cell of all of them is one row. A row of zeros comes last. */
typedef struct {
    const Window *window;
    uint8_t *cells;
    int stride; /* from one row to the next */
    int count;
    uint8_t labels[TABLE_CAPACITY];
    float weights[TABLE_CAPACITY];
} SampleTable;

/* Leaves are Real AdaBoost's half log odds, times `rate`. Each level tries `trials` random
 * features. `votes` gets the tree's vote on each sample. */
Tree tree_fit(const SampleTable *table, float rate, int trials, Random *random,
              int votes[TABLE_CAPACITY]);
