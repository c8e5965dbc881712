#include "tracker/background.h"

#include <stdlib.h>
#include <string.h>

#include "detector/numbers.h"

enum { DIFFERS = 1, HELD = 2 };

/* Grey levels: above sensor and codec noise, once it is averaged over a cell. */
enum { TOLERANCE = 10 };

/* Grey levels a second. At first the background moves faster, to shed whoever was in the first
 * picture; later a passer-by barely dents it. */
static const double EARLY_SPEED = 40, SPEED = 10, EARLY_SECONDS = 3;

static const double FORMING_SECONDS = 1;
static const float STEADY_CHANGE = 0.45F; /* a crowd close to the camera changes less than this */
static const float CORE_WIDTH = 0.6F;     /* of a box; its sides are mostly background anyway */

void background_clear(Background *background)
{
    buffer_release(&background->marks);
    buffer_release(&background->levels);
}

static uint8_t *row_of(const Background *background, const Buffer *cells, int y)
{
    return (uint8_t *)cells->data + (ptrdiff_t)y * background->width;
}

static bool restart(Background *background, const Plane *brightness, float cell, double seconds)
{
    size_t size = (size_t)brightness->width * (size_t)brightness->height;
    if (!buffer_reserve(&background->levels, size) || !buffer_reserve(&background->marks, size))
        return false;
    background->width = brightness->width;
    background->height = brightness->height;
    background->cell = cell;
    background->started = background->updated = seconds;
    for (int y = 0; y < background->height; y++)
        memcpy(row_of(background, &background->levels, y), plane_row(brightness, y),
               (size_t)background->width);
    return true;
}

bool background_compare(Background *background, const Plane *brightness, float cell, double seconds)
{
    bool same = brightness->width == background->width && brightness->height == background->height;
    if (!same && !restart(background, brightness, cell, seconds))
        return false;

    int changed = 0, width = background->width;
    for (int y = 0; y < background->height; y++) {
        const uint8_t *now = plane_row(brightness, y),
                      *usual = row_of(background, &background->levels, y);
        uint8_t *marks = row_of(background, &background->marks, y);
#pragma omp simd reduction(+ : changed)
        for (int x = 0; x < width; x++) {
            marks[x] = abs(now[x] - usual[x]) > TOLERANCE ? DIFFERS : 0;
            changed += marks[x];
        }
    }
    background->changed = (float)changed / (float)(width * background->height);
    return true;
}

typedef struct {
    int left, top, right, bottom;
} Cells;

static int to_cell(float pixels, float cell, int size)
{
    return clamp_int((int)lroundf(pixels / cell), 0, size);
}

static Cells cells_of(const Background *background, Box box)
{
    float cell = background->cell;
    return (Cells){to_cell(box.x, cell, background->width),
                   to_cell(box.y, cell, background->height),
                   to_cell(box.x + box.w, cell, background->width),
                   to_cell(box.y + box.h, cell, background->height)};
}

float background_change(const Background *background, Box box)
{
    Cells core = cells_of(background, box_with_aspect(box, CORE_WIDTH * box.w / box.h));
    int changed = 0;
    for (int y = core.top; y < core.bottom; y++) {
        for (int x = core.left; x < core.right; x++)
            changed += row_of(background, &background->marks, y)[x] & DIFFERS;
    }
    return (float)changed / (float)max_int((core.right - core.left) * (core.bottom - core.top), 1);
}

bool background_is_steady(const Background *background, double seconds)
{
    return seconds - background->started >= FORMING_SECONDS && background->changed < STEADY_CHANGE;
}

void background_hold(Background *background, Box box)
{
    Cells cells = cells_of(background, box);
    for (int y = cells.top; y < cells.bottom; y++) {
        for (int x = cells.left; x < cells.right; x++)
            row_of(background, &background->marks, y)[x] |= HELD;
    }
}

void background_learn(Background *background, const Plane *brightness, double seconds)
{
    double speed = seconds - background->started < EARLY_SECONDS ? EARLY_SPEED : SPEED;
    double due = floor((seconds - background->updated) * speed);
    if (due < 1)
        return;
    background->updated += due / speed;

    int step = (int)fmin(due, UINT8_MAX), width = background->width;
    for (int y = 0; y < background->height; y++) {
        const uint8_t *now = plane_row(brightness, y),
                      *marks = row_of(background, &background->marks, y);
        uint8_t *usual = row_of(background, &background->levels, y);
#pragma omp simd
        for (int x = 0; x < width; x++) {
            int reach = marks[x] & HELD ? 0 : step;
            usual[x] = (uint8_t)(usual[x] + clamp_int(now[x] - usual[x], -reach, reach));
        }
    }
}
