/* The channels of one picture at one real scale: colour, and gradients normalised by the contrast
 * around them, averaged over cells and lightly blurred. They are computed when first needed. */
#pragma once

#include "base/box.h"
#include "base/buffer.h"
#include "base/frame.h"
#include "detector/kernels/kernels.h"

/* Cells on each side of the picture. The outermost repeat the edge's colour and have no gradient,
 * which is what lies beyond the picture at any distance. */
enum { OCTAVE_BORDER = 2 };

/* Zeroed before its first use. */
typedef struct {
    int width, height; /* cells, with the border */
    ptrdiff_t stride;  /* from one channel of a row to the next; leaves slack for the kernels */
    Buffer cells;      /* ordered by row, then channel, then column */

    /* Private. */
    const Kernels *kernels;
    Plane luma, colour[COLOUR_CHANNELS];
    int cell;
    int strips;      /* of columns; the last takes what is left over */
    Buffer computed; /* a flag for each strip of each band of rows */
    Buffer rings;
} Octave;

/* `colour` has one pixel a cell, and `luma` 2x2 or 4x4. Borrows their pixels. False when out of
 * memory. */
bool octave_load(Octave *octave, const Kernels *kernels, const Plane *luma,
                 const Plane colour[COLOUR_CHANNELS], int cell);
void octave_clear(Octave *octave);

/* Makes these cells readable. There is at least one. */
void octave_need(Octave *octave, Cells cells);

static inline uint8_t *octave_row(const Octave *octave, int y)
{
    return (uint8_t *)octave->cells.data + octave->stride * CHANNELS * y;
}
