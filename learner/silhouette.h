/* The committee member that sees motion alone: which parts of a find differ from the background.
 * It keeps the mean silhouette of each side, and judges by the nearer. */
#pragma once

#include <stdint.h>

#include "detector/model.h"

/* Bands of the object's middle from top to bottom, and then what lies around it. */
enum { SILHOUETTE_BANDS = 4, SILHOUETTE_PARTS = SILHOUETTE_BANDS + 1 };

typedef struct {
    uint8_t changed[SILHOUETTE_PARTS]; /* the share of each part, out of 255 */
} Silhouette;

/* All zeros knows nothing yet. It is stored as it lies in memory. */
typedef struct {
    float means[SIDES][SILHOUETTE_PARTS];
    float masses[SIDES]; /* the samples behind each mean */
} Silhouettes;

void silhouettes_learn(Silhouettes *known, const Silhouette *seen, Side side);

/* The log odds that motion adds to a find, within a bound. 0 until enough objects are known. */
float silhouettes_judge(const Silhouettes *known, const Silhouette *seen);

bool silhouettes_are_sound(const Silhouettes *known);
