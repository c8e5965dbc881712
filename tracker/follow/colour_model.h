/* How common each colour is on a followed object, and around it. HOG sees one walker much like
 * another, and changes with every stride; the colours of their clothes do neither.
 *
 * A zeroed model is empty. Search regions have a reach of REACH. */
#pragma once

#include "tracker/follow/search_region.h"

enum {
    COLOUR_MODEL_STEPS = 16,
    COLOUR_MODEL_COLOURS = COLOUR_MODEL_STEPS * COLOUR_MODEL_STEPS * COLOUR_MODEL_STEPS
};

typedef struct {
    float shares[CLASSES][COLOUR_MODEL_COLOURS];
    bool learned;
} ColourModel;

/* The object is in the middle. */
void colour_model_learn(ColourModel *model, const SearchRegion *region);

/* From -1 where the object's place holds none of its colours, to 1 where it holds only those that
 * its surroundings lack. */
void colour_model_respond(const ColourModel *model, const SearchRegion *region, ResponseMap *map);
