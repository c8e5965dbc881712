/* Offline boosting of shallow trees: Real AdaBoost with shrinkage. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/cascade.h"

typedef struct {
    int draws;        /* samples that a tree is fitted to; a multiple of 128, to TABLE_CAPACITY */
    int trials;       /* features tried at each of its levels */
    int early_trials; /* the same in the first trees, which every window meets */
} BoostEffort;

/* For a model that is trained once. */
static const BoostEffort FULL_EFFORT = {8192, 256, 1024};

/* Fills `trees`. Both classes need samples, and start with equal weight. False when out of
 * memory. */
bool adaboost_train(Tree *trees, int count, const Window *window, const Samples samples[CLASSES],
                    BoostEffort effort, Random *random, const Progress *progress);
