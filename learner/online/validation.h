/* The newest of a camera's labelled samples that were kept from training. A candidate must do no
 * worse on them than what it would replace. */
#pragma once

#include "detector/model.h"
#include "learner/online/committee.h"
#include "learner/online/scene_model.h"

/* Holds a cascade against the model's anchors. */

typedef struct {
    float means[CLASSES]; /* of the scores */
    /* The share of object anchors found, averaged over the thresholds that let 1% to 20% of the
     * background anchors through. */
    float recall;
} AnchorScores;

/* False when out of memory. */
bool anchors_evaluate(const Model *model, const Cascade *cascade, AnchorScores *examination);

/* The calibration under which `candidate`'s average object and average background get the same
 * confidence as `reference`'s do under `known`. */
Calibration anchors_match(Calibration known, const AnchorScores *reference,
                          const AnchorScores *candidate);

enum {
    HOLDOUT_ONE_IN = 4,    /* labelled samples are held out */
    HOLDOUT_CAPACITY = 48, /* of each side */
    HOLDOUT_QUORUM = 3,    /* of each side; a quiet scene has few false alarms to give */
};

typedef struct {
    const Window *window;
    Samples held[CLASSES];
    int64_t offered[CLASSES];
} Holdout;

Holdout holdout_start(const Window *window);
void holdout_clear(Holdout *holdout);

/* Holds the sample out, or leaves it for training, and says which. False when out of memory. */
bool holdout_offer(Holdout *holdout, const uint8_t *sample, Class side, bool *held);

bool holdout_has_quorum(const Holdout *holdout, Class side);

/* The logistic loss of the confidence by appearance and motion, with the sides weighed alike. */
float holdout_loss(const Holdout *holdout, const LightModel *light_model);
