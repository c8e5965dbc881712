/* Gathers training samples from a dataset: the labelled objects, and background that is first
 * random and then whatever the latest cascade mistakes for an object.
 *
 * Each function appends about `count` samples, or as many as the dataset yields. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/cascade.h"
#include "detector/window.h"
#include "learner/offline/dataset.h"

typedef struct {
    const Dataset *dataset;
    const Window *window;
    Random *random;
    Progress *progress;
} Miner;

/* The same few objects are always held out, to calibrate and check what the rest trained. */
typedef enum { TRAINING_OBJECTS, HELD_OUT_OBJECTS } Share;

enum { HOLD_OUT_ONE_IN = 12 };

bool mine_positives(const Miner *miner, Share share, int count, Samples *samples, Error *error);

bool mine_random_negatives(const Miner *miner, int count, Samples *samples, Error *error);

bool mine_hard_negatives(const Miner *miner, const Cascade *cascade, int count, Samples *samples,
                         Error *error);

/* Cuts a sample of a box as a scan might meet it: at some level of the pyramid, a little off in
 * place and size, perhaps mirrored, relit or cut off by the edge of the frame. */

/* Appends the sample to the visit's. False when out of memory. */
bool example_cut(ImageJob *visit, const Window *window, Box box);
