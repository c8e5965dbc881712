/* A second-stage classifier that rescores the cascade's detections with HOG blocks (hog.h). The
 * trees compare single cells; a block weighs whole histograms over an area, and so makes other
 * mistakes. */
#pragma once

#include "detector/model.h"

/* Serves one thread at a time. */
typedef struct Verifier Verifier;

/* Borrows both. NULL when out of memory. */
Verifier *verifier_new(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window);
void verifier_free(Verifier *verifier);

/* Above zero for an object. */
float verifier_score(Verifier *verifier, const uint8_t *sample);

/* The log odds of a detection, with the verifier's weighted score added. */
float verifier_revise(Verifier *verifier, const uint8_t *sample, float log_odds);
