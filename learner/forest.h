/* Offline boosting of shallow trees: Real AdaBoost with shrinkage. */
#pragma once

#include "detector/cascade.h"
#include "detector/model.h"
#include "learner/progress.h"
#include "learner/random.h"

/* Fills `trees`. Both sides need samples, and start with equal weight. False when out of memory. */
bool forest_grow(Tree *trees, int count, const Window *window, const Samples samples[SIDES],
                 Random *random, const Progress *progress);
