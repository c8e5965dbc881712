/* The crops of the experiment in section 6.1 of Liu and Yu (2007), in the order that they arrive.
 */
#pragma once

#include "base/random.h"
#include "detector/hog.h"
#include "learner/offline/dataset.h"

/* Set 0 is the paper's s1, which is two fifths. The updating sets are two fifths more, and the last
 * set is the fifth to test on. */
enum { UPDATES = 6, TEST_SET = UPDATES + 1, SETS };

typedef struct {
    HogSample *hog_samples; /* each of weight 1 */
    int starts[SETS + 1];
    Bins *integrals;
} Crops;

/* Deals the images at random among the sets, so that no two sets share one, and cuts people and
 * background from them as the detector's training does. Clear the crops even if it fails. */
bool crops_cut(Crops *crops, const Dataset *dataset, const Window *window, Random *random,
               Error *error);

void crops_clear(Crops *crops);
