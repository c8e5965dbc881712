/* Mines training samples from a dataset: positives, random negatives, and hard negatives, which are
 * what the latest cascade mistakes for an object.
 *
 * Each function appends about `count` samples, or as many as the dataset yields. */
#pragma once

#include "learner/offline/dataset.h"

typedef struct {
    const Dataset *dataset;
    const Window *window;
    Random *random;
    Progress *progress;
} Miner;

/* The same few objects are always held out, to calibrate and check what the rest trained. */
typedef enum { TRAINING_OBJECTS, HELD_OUT_OBJECTS } DatasetPart;

enum { HOLD_OUT_ONE_IN = 12 };

bool mine_positives(const Miner *miner, DatasetPart part, int count, Samples *samples,
                    Error *error);

bool mine_random_negatives(const Miner *miner, int count, Samples *samples, Error *error);

bool mine_hard_negatives(const Miner *miner, const Cascade *cascade, int count, Samples *samples,
                         Error *error);
