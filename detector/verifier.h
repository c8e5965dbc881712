/* A second opinion on the cascade's finds, from HOG blocks (hog.h). The trees compare single cells;
 * a block weighs whole histograms over an area, and so makes other mistakes. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "detector/model.h"

/* Serves one thread at a time. */
typedef struct Verifier Verifier;

/* False when out of memory. */
bool verifier_train(HogBlock blocks[VERIFIER_BLOCKS], const Window *window,
                    const Samples samples[CLASSES], Random *random, const Progress *progress);

/* Borrows both. NULL when out of memory. */
Verifier *verifier_new(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window);
void verifier_free(Verifier *verifier);

/* Above zero for an object. */
float verifier_score(Verifier *verifier, const uint8_t *sample);

/* The log odds of a find, after the verifier has had its say. */
float verifier_revise(Verifier *verifier, const uint8_t *sample, float log_odds);
