/* Offline training of a whole model from labelled pictures, on every core. The same dataset and
 * seed give the same model, whatever the number of cores. */
#pragma once

#include "detector/model.h"
#include "learner/offline/dataset.h"
#include "learner/offline/mining.h"

/* Gives a model whose cascade is trained the rest of what a camera needs: the anchors, the
 * pre-trained committee and the verifier. */

/* `samples` trained the cascade, with the background in the order that it was mined. */
bool pretrain_model(Model *model, const Miner *miner, const Samples samples[CLASSES],
                    const Samples *held_out, Error *error);

typedef struct {
    const char *label;
    uint64_t seed;
    const Model *guide; /* if not NULL, the labels are first aligned to what it finds (align.h) */
    /* May be NULL. Called on the caller's thread. */
    void (*progress)(void *context, const char *step, int done, int total);
    void *context;
} TrainSettings;

Model *train_model(const Dataset *dataset, const TrainSettings *settings, Error *error);
