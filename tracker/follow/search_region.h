/* The cells of one frame around a window: the window itself, and every copy of it that is shifted
 * by up to `reach` whole cells. It outlives the frame. */
#pragma once

#include <math.h>

#include "detector/hog.h"
#include "detector/scanner.h"

/* Cells each way. A row of shifts, and the column after it, fill four vectors of four. */
enum { REACH = 7, SHIFTS = 2 * REACH + 1 };

/* Where a window lies: its centre and the side of a cell, in pixels. */
typedef struct {
    float x, y, cell;
} Pose;

/* Cells from the middle of a search region. */
typedef struct {
    int x, y;
} Shift;

/* A classifier's score at every shift, by row and column from -REACH. */
typedef struct {
    float at[SHIFTS][SHIFTS];
} ResponseMap;

typedef struct {
    const Window *window;
    int reach;
    ChannelTile tile;
} SearchRegion;

/* The window is borrowed. False when out of memory, after which it must still be cleared. */
bool search_region_init(SearchRegion *region, const Window *window, int reach);
void search_region_clear(SearchRegion *region);

/* Of the window whose object is as tall as this box, and has the same centre. */
Pose pose_of(const Window *window, Box box);

/* The pose with the nearest size of cell that the frame was loaded for. */
Pose pose_within(PyramidView view, Pose pose);

/* At pose_within the frame, which has some levels loaded. */
void search_region_render(SearchRegion *region, PyramidView view, Pose pose);

/* The entries of its integral histogram, which is three times the size of its cells and quick to
 * compute, and so is not kept. */
static inline int search_region_integral_size(const Window *window, int reach)
{
    return integral_size(window->width + 2 * reach, window->height + 2 * reach);
}

/* Fills `integral`, and returns the unshifted window in it. */
Patch search_region_integrate(const SearchRegion *region, Bins *integral);

void search_region_cut(const SearchRegion *region, Shift shift, uint8_t *sample);

/* Point `index` of the R2 low-discrepancy sequence: any run of it covers the unit square evenly. */
typedef struct {
    float u, v;
} R2Point;

static inline R2Point r2_point(unsigned index)
{
    return (R2Point){fmodf(0.5F + 0.7548777F * (float)(index % 4096), 1),
                     fmodf(0.5F + 0.5698403F * (float)(index % 4096), 1)};
}
