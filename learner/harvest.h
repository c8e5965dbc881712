/* Gathers training samples from a dataset: the labelled objects, and background that is first
 * random and then whatever the latest cascade mistakes for an object.
 *
 * Each function appends about `count` samples, or as many as the dataset yields. */
#pragma once

#include "detector/cascade.h"
#include "detector/samples.h"
#include "learner/dataset.h"
#include "learner/progress.h"
#include "learner/random.h"

typedef struct {
    const Dataset *dataset;
    const Window *window;
    Random *random;
    Progress *progress;
} Harvest;

/* The same few objects are always held out, to calibrate and check what the rest trained. */
typedef enum { TRAINING_OBJECTS, HELD_OUT_OBJECTS } Share;

enum { HOLD_OUT_ONE_IN = 12 };

bool harvest_objects(const Harvest *harvest, Share share, int count, Samples *samples,
                     Error *error);

bool harvest_background(const Harvest *harvest, int count, Samples *samples, Error *error);

bool harvest_mistakes(const Harvest *harvest, const Cascade *cascade, int count, Samples *samples,
                      Error *error);
