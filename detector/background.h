/* Background subtraction for a fixed camera, by a running median of the brightness of each cell. It
 * allocates only when the picture grows, and serves one thread at a time. */
#pragma once

#include "base/box.h"
#include "base/buffer.h"
#include "base/frame.h"
#include "base/numbers.h"

/* Starts zeroed. */
typedef struct {
    int width, height;       /* cells */
    float cell;              /* pixels */
    double started, updated; /* stream time */
    int tolerance;           /* grey levels by which an unchanged cell may vary */
    float changed;           /* the share of the last picture that differed */
    Buffer levels;
    Buffer held;   /* a flag for each cell */
    Buffer counts; /* the integral image of the cells that differed */
} Background;

void background_clear(Background *background);

/* The cells of two rows that are more than `tolerance` grey levels apart. */
int count_differing(const uint8_t *one, const uint8_t *other, int width, int tolerance);

/* Begins a frame. A picture of another size starts the background afresh. False when out of
 * memory. */
bool background_compare(Background *background, const Brightness *brightness, double seconds);

static inline Plane background_plane(const Background *background)
{
    return (Plane){background->levels.data, background->width, background->width,
                   background->height};
}

static inline int cell_nearest(float position, int size)
{
    return clamp_int((int)(position + 0.5F), 0, size);
}

static inline Cells background_cells(const Background *background, Box box)
{
    float scale = 1 / background->cell;
    return (Cells){cell_nearest(box.x * scale, background->width),
                   cell_nearest(box.y * scale, background->height),
                   cell_nearest((box.x + box.w) * scale, background->width),
                   cell_nearest((box.y + box.h) * scale, background->height)};
}

static inline int cells_area(Cells cells)
{
    return (cells.right - cells.left) * (cells.bottom - cells.top);
}

/* How many of the cells differ from the background. */
static inline int background_count(const Background *background, Cells cells)
{
    const int32_t *counts = background->counts.data;
    const int32_t *above = counts + (ptrdiff_t)cells.top * (background->width + 1);
    const int32_t *below = counts + (ptrdiff_t)cells.bottom * (background->width + 1);
    return below[cells.right] - below[cells.left] - above[cells.right] + above[cells.left];
}

/* The share of a box that differs; 0 for one outside the picture. */
float background_change(const Background *background, Box box);

/* Keeps a box out of this frame's update, so that someone standing still stays foreground. */
void background_hold(Background *background, Box box);

/* Ends the frame. Each cell moves toward it by `rate` tolerances a second. */
void background_learn(Background *background, const Brightness *brightness, double seconds,
                      double rate);

/* A whole frame of a background that shows what has changed in the last moment. */
bool background_follow(Background *recent, const Brightness *brightness, double seconds);
