/* What tells one object from another of its class: the mean colour of a few bands from top to
 * bottom, which for a person are hair, shirt and trousers. */
#pragma once

#include "detector/window.h"

enum { LOOK_BANDS = 6 };

typedef struct {
    float colours[LOOK_BANDS][COLOUR_CHANNELS];
} Look;

Look look_of(const Window *window, const uint8_t *sample);

/* The mean difference, in channel levels. */
float look_distance(const Look *a, const Look *b);

/* Moves `look` this share of the way to `seen`. */
void look_blend(Look *look, const Look *seen, float share);
