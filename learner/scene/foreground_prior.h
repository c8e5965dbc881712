/* The committee member that sees motion alone: which parts of a detection differ from the
 * background. It keeps the mean foreground of each class, and predicts the nearer. */
#pragma once

#include <stdint.h>

#include "detector/model.h"

/* Bands of the object's middle from top to bottom, and then what lies around it. */
enum { FOREGROUND_BANDS = 4, FOREGROUND_PARTS = FOREGROUND_BANDS + 1 };

typedef struct {
    uint8_t changed[FOREGROUND_PARTS]; /* the share of each part, out of 255 */
} Foreground;

/* The share of the object's middle, from 0 to 1. */
static inline float foreground_of_core(const Foreground *foreground)
{
    int sum = 0;
    for (int band = 0; band < FOREGROUND_BANDS; band++)
        sum += foreground->changed[band];
    return (float)sum / (FOREGROUND_BANDS * UINT8_MAX);
}

/* All zeros knows nothing yet. It is stored as it lies in memory. */
typedef struct {
    float means[CLASSES][FOREGROUND_PARTS];
    float masses[CLASSES]; /* the samples behind each mean */
} ForegroundPrior;

void foreground_prior_learn(ForegroundPrior *prior, const Foreground *seen, Class label);

/* The log odds that motion adds to a detection, within a bound. 0 until enough objects are
 * known. */
float foreground_prior_log_odds(const ForegroundPrior *prior, const Foreground *seen);

bool foreground_prior_is_valid(const ForegroundPrior *prior);
