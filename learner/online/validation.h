/* Validates a candidate before it goes live, in two ways: by its recall on the model's anchors, and
 * by its loss on the holdout, where it must do no worse than what it would replace. */
#pragma once

#include "detector/verifier.h"
#include "learner/online/committee.h"
#include "learner/online/scene_model.h"

typedef struct {
    float means[CLASSES]; /* of the scores */
    /* The share of object anchors found, averaged over the thresholds that let 1% to 20% of the
     * background anchors through. */
    float recall;
} AnchorScores;

/* False when out of memory. */
bool anchors_evaluate(const Model *model, const Cascade *cascade, AnchorScores *result);

/* The recall of the cascade when the verifier revises its scores by these blocks, which may be
 * NULL. False when out of memory. */
bool anchors_verified_recall(const Model *model, const Cascade *cascade, Verifier *verifier,
                             const HogBlock *blocks, float *recall);

/* The calibration under which `candidate`'s average object and average background get the same
 * confidence as `reference`'s do under `known`. */
Calibration anchors_match(Calibration known, const AnchorScores *reference,
                          const AnchorScores *candidate);

enum {
    HOLDOUT_ONE_IN = 4,    /* labelled samples are held out */
    HOLDOUT_CAPACITY = 48, /* of each class */
    HOLDOUT_MINIMUM = 3,   /* of each class; a quiet scene has few false alarms to give */
};

/* The newest of a camera's auto-labelled samples that were kept from training. */
typedef struct {
    const Window *window;
    Samples held[CLASSES];
    int64_t offered[CLASSES];
} Holdout;

Holdout holdout_start(const Window *window);
void holdout_clear(Holdout *holdout);

/* Holds the sample out, or leaves it for training, and says which. False when out of memory. */
bool holdout_offer(Holdout *holdout, const uint8_t *sample, Class label, bool *held);

bool holdout_has_enough(const Holdout *holdout, Class label);

/* The logistic loss of the confidence by appearance and motion, with the classes weighed alike. The
 * blocks count only if there is a verifier. */
float holdout_loss(const Holdout *holdout, const LightModel *light_model, Verifier *verifier);
