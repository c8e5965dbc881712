/* Offline boosting of shallow trees: Real AdaBoost with shrinkage. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/cascade.h"

/* Fills `trees`. Both classes need samples, and start with equal weight. False when out of
 * memory. */
bool adaboost_train(Tree *trees, int count, const Window *window, const Samples samples[CLASSES],
                    Random *random, const Progress *progress);
