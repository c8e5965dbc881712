/* The `rotate` and `aspect` settings, for video that is sideways or squeezed without a tag. */
#pragma once

#include "base/error.h"

typedef struct {
    int quarter_turns; /* clockwise, on top of any that a tag asks for */
    double aspect;     /* the turned picture's width over its height; 0 leaves it to the tag */
} Orientation;

/* The names of 0 to 3 quarter turns, in degrees; ended by NULL. */
extern const char *const ROTATION_NAMES[];

/* Reads a picture's shape: 16:9, 16/9, 16x9 or 1.78. */
bool aspect_parse(const char *text, double *aspect, Error *error);
