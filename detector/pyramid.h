/* The fast feature pyramid (Dollár, Appel, Belongie and Perona, 2014): channels are computed at one
 * real scale an octave, and every other level is resampled from those and corrected by the power
 * law. Levels are never stored; any part of one is rendered on demand.
 *
 * At level 0 a cell is 4 pixels wide, and it doubles every LEVELS_PER_OCTAVE levels. The finest
 * levels come from cells of 2 pixels, so small objects need no enlarged picture.
 *
 * A pyramid owns its scratch memory and serves one thread at a time. */
#pragma once

#include "base/box.h"
#include "base/frame.h"
#include "detector/kernels/kernels.h"
#include "detector/window.h"

enum {
    LEVELS_PER_OCTAVE = 8,
    FINEST_LEVEL = -2 * LEVELS_PER_OCTAVE, /* one pixel a cell */
    MAX_OCTAVES = 14,                      /* cells of 2 pixels to cells of FRAME_MAX_SIDE */
    RENDER_MAX_WIDTH = 5 * KERNEL_LANES,   /* cells */
    CUT_MAX_SIDE = WINDOW_MAX_SIDE + 16,   /* cells; a window, and a margin around it */
};

typedef struct Pyramid Pyramid;

/* A cell of a level; for a window, its top left one. It may lie outside the picture. */
typedef struct {
    int level, x, y;
} WindowPos;

/* Any grid of square cells over the picture, by its top left corner and the side of a cell, all in
 * pixels. It is read from the level whose cells are nearest in size. */
typedef struct {
    float x, y, cell;
} CellGrid;

/* Cells ordered by row, then channel, then column. */
typedef struct {
    uint8_t *cells;
    int width, height;
    ptrdiff_t channel_stride; /* to render to, at least the width rounded up to KERNEL_LANES */
    ptrdiff_t row_stride;
} ChannelTile;

/* Pixels. */
float level_cell_size(int level);

int level_nearest(float cell_size);

/* The octave that a level is resampled from: the nearest, and the finer one on a tie. Its cells are
 * 2 << octave pixels. */
int level_octave(int level);

/* The coarsest level at which the window's object is no taller than `pixels`. */
int level_for_height(const Window *window, float pixels);

/* The object that a window at this place would hold. */
Box window_box(const Window *window, WindowPos place);

/* NULL when out of memory. */
Pyramid *pyramid_new(const Kernels *kernels);
void pyramid_free(Pyramid *pyramid);

/* Readies levels first to last, at each of which the frame must be at least two cells each way.
 * Channels are computed only where they are rendered, so the frame's pixels must last as long as
 * rendering goes on. False when out of memory. */
bool pyramid_load(Pyramid *pyramid, const Frame *frame, int first, int last);

/* After that, readies coarser levels too, up to `last` or as far as the frame allows. False when
 * out of memory. */
bool pyramid_extend(Pyramid *pyramid, int last);

bool pyramid_has_level(const Pyramid *pyramid, int level);

/* The loaded frame, halved so many times. From cells of 3 pixels up, its channels are the frame's
 * own. False if the levels do not reach so far. */
bool pyramid_reduced(const Pyramid *pyramid, int halvings, Frame *reduced);

/* At the cells of a loaded octave, about 4 pixels where there is one. Valid until the next load. */
const Brightness *pyramid_brightness(const Pyramid *pyramid);

/* Fills the tile from `corner` on. A cell's value does not depend on the tile around it. */
void pyramid_render(Pyramid *pyramid, const Window *window, WindowPos corner,
                    const ChannelTile *tile);

/* The same between levels and cells. The level nearest to the grid must be loaded. */
void pyramid_render_grid(Pyramid *pyramid, const Window *window, CellGrid grid,
                         const ChannelTile *tile);

/* Each renders one window as a sample. */
void pyramid_cut(Pyramid *pyramid, const Window *window, WindowPos place, uint8_t *sample);
void pyramid_cut_grid(Pyramid *pyramid, const Window *window, CellGrid grid, uint8_t *sample);

/* Copies the window whose first cell is at `from`, in a tile like this one, to a sample. */
void tile_cut(const ChannelTile *tile, const Window *window, const uint8_t *from, uint8_t *sample);
