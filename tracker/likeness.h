/* Whether a place in a frame still shows what a sample of it showed, part by part.
 *
 * Each cell is reduced to a *trait*: which edges it has more of than its neighbours. Traits have
 * about unit length, so neither the light nor one bold object sways a comparison. Brightness is
 * left out, since by it any two people in dark clothes agree. Likeness is the correlation of
 * traits. */
#pragma once

#include "detector/pyramid.h"

typedef struct {
    int16_t terms[ORIENTATIONS];
} Trait;

/* Writes one for each cell of the window, row by row. */
void traits_of_sample(const Window *window, const uint8_t *sample, Trait *traits);

/* Scratch memory for one thread at a time. */
typedef struct Likeness Likeness;

/* Borrows the window. NULL when out of memory. */
Likeness *likeness_new(const Window *window);
void likeness_free(Likeness *likeness);

/* How far likeness_align looks each way, in cells: about a tenth of a person's height. */
enum { LIKENESS_REACH = 3 };

/* Lays a sample's traits over the frame near `lattice`, whose level must be loaded, where they
 * agree best within `area`. Returns where that is. Areas are in cells of the window. */
Lattice likeness_align(Likeness *likeness, Pyramid *pyramid, Lattice lattice, const Trait *traits,
                       Box area);

/* After likeness_align: near 1 for the same picture, and near 0 for an unrelated one. Whatever part
 * of the area is on or past the window's edge is left out. */
float likeness_within(const Likeness *likeness, Box area);

/* Whether neither has anything in the area to compare, so that its likeness is that of noise. */
bool likeness_is_blank(const Likeness *likeness, Box area);
