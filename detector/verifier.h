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

/* What the verifier adds to a detection's log odds. */
typedef struct {
    float total;
    float learned; /* of that, the difference that adapting the blocks has made */
} Revision;

/* By the blocks that GOB has adapted from the verifier's own, or by those if `adapted` is NULL. */
Revision verifier_revise(Verifier *verifier, const HogBlock *adapted, const uint8_t *sample);
