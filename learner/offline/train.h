/* Offline training of a whole model from labelled images, on every core. The same dataset and seed
 * give the same model, whatever the number of cores. */
#pragma once

#include "detector/model.h"
#include "learner/offline/dataset.h"

typedef struct {
    const char *label;
    uint64_t seed;
    const Model *guide; /* if not NULL, the labels are first aligned to its detections */
    /* May be NULL. Called on the caller's thread. */
    void (*progress)(void *context, const char *step, int done, int total);
    void *context;
} TrainSettings;

Model *train_model(const Dataset *dataset, const TrainSettings *settings, Error *error);
