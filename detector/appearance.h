/* What tells one object from another of its class: the mean colour of a few bands from top to
 * bottom, which for a person are hair, shirt and trousers. */
#pragma once

#include "detector/window.h"

enum { APPEARANCE_BANDS = 6 };

typedef struct {
    float colours[APPEARANCE_BANDS][COLOUR_CHANNELS];
} Appearance;

Appearance appearance_of(const Window *window, const uint8_t *sample);

/* The mean difference, in channel levels. */
float appearance_distance(const Appearance *a, const Appearance *b);

/* Moves `appearance` this share of the way to `seen`. */
void appearance_blend(Appearance *appearance, const Appearance *seen, float share);
