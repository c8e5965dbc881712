/* Visits the pictures of a dataset on every core, and collects samples from them in an order that
 * does not depend on the number of cores. */
#pragma once

#include "detector/pyramid.h"
#include "detector/samples.h"
#include "detector/scanner.h"
#include "learner/dataset.h"
#include "learner/progress.h"
#include "learner/random.h"

/* One picture, and tools that are the visitor's own for the call. */
typedef struct {
    const Still *still;
    Frame frame;
    Random random;
    Samples found;
    Buffer *pixels;
    Pyramid *pyramid;
    Scanner *scanner;
} Visit;

typedef struct {
    bool (*wants)(const Still *still);                /* NULL for every picture */
    bool (*visit)(Visit *visit, const void *context); /* false when out of memory */
    const void *context;
    int passes; /* over the pictures, which come in a random order */
    int enough; /* stop soon after this many samples */
} Survey;

/* Appends what the visits found to `samples`. */
bool survey_run(const Survey *survey, const Dataset *dataset, Samples *samples, Random *random,
                const Progress *progress, Error *error);
