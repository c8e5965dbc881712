/* Learns a camera's perspective, an update at a time. */
#pragma once

#include "detector/samples.h"
#include "learner/perspective.h"
#include "learner/update.h"

enum { SURVEYOR_HELD = 32 };

/* Starts zeroed, or with a survey to go on from. */
typedef struct {
    Perspective survey;            /* of the footprints so far, live or not */
    Footprint held[SURVEYOR_HELD]; /* the newest that were kept out of it */
    int64_t offered;
} Surveyor;

/* Adds most of the footprints to the survey and fits it again. It replaces the live perspective
 * if it does better on those held out. */
UpdateOutcome surveyor_update(Surveyor *surveyor, const Samples *footprints, Perspective *live);
