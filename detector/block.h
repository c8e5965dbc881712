/* The weak classifier of gradient-based online boosting, as a model stores it. learner/hog.h
 * evaluates it. */
#pragma once

#include "detector/window.h"

enum {
    BLOCK_CELLS = 4, /* two by two, in reading order */
    BINS = 8,        /* the ORIENTATIONS, and zeros to fill a vector */
};

/* A histogram for each cell of a block, or a direction in their space. */
typedef struct {
    float of[BLOCK_CELLS][BINS];
} Descriptor;

enum { X0, Y0, X1, Y1, CORNERS };

typedef struct {
    /* The block's top left cell, in the window's cells; the other three adjoin it. */
    float corners[CORNERS];
    Descriptor direction; /* beta */
    float threshold;      /* t */
} Block;
