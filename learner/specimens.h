/* Labelled samples, made ready for HOG blocks. */
#pragma once

#include "learner/hog.h"

typedef struct {
    const Window *window;
    Specimen *items;
    int count;
    Bins *integrals;
} Specimens;

/* Makes room for `capacity`, and borrows the window. False when out of memory, after which it must
 * still be cleared. */
bool specimens_init(Specimens *specimens, const Window *window, int capacity);
void specimens_clear(Specimens *specimens);

/* With a weight of 1. */
void specimens_add(Specimens *specimens, const uint8_t *sample, Side side);
