/* Holds a cascade against the model's anchors. */
#pragma once

#include "detector/model.h"

typedef struct {
    float means[SIDES]; /* of the scores */
    /* The share of object anchors found, averaged over the thresholds that let 1% to 20% of the
     * background anchors through. */
    float recall;
} Examination;

/* False when out of memory. */
bool anchors_examine(const Model *model, const Cascade *cascade, Examination *examination);

/* The calibration under which `candidate`'s average object and average background get the same
 * confidence as `reference`'s do under `known`. */
Calibration anchors_match(Calibration known, const Examination *reference,
                          const Examination *candidate);
