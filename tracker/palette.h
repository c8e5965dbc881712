/* How common each colour is on a followed object, and around it. HOG sees one walker much like
 * another, and changes with every stride; the colours of their clothes do neither.
 *
 * A zeroed Palette is empty. Neighbourhoods have a reach of REACH. */
#pragma once

#include "tracker/neighbourhood.h"

enum { PALETTE_STEPS = 16, PALETTE_COLOURS = PALETTE_STEPS * PALETTE_STEPS * PALETTE_STEPS };

typedef struct {
    float shares[SIDES][PALETTE_COLOURS];
    bool learned;
} Palette;

/* The object is in the middle. */
void palette_learn(Palette *palette, const Neighbourhood *near);

/* From -1 where the object's place holds none of its colours, to 1 where it holds only those that
 * its surroundings lack. */
void palette_sweep(const Palette *palette, const Neighbourhood *near, ScoreMap *map);
