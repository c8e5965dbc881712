#include "detector/background.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* The tolerance follows the picture's contrast, so that people show in the dark, and stays clear
 * of its noise. Both are measured on one cell in SAMPLE_STEP each way. */
enum { MIN_TOLERANCE = 3, MAX_TOLERANCE = 10, SAMPLE_STEP = 6 };
static const float CONTRAST_SHARE = 0.3F;
enum { NOISE_MULTIPLE = 4 };

/* The rate of background_follow. When much of the picture changes, as with the light, that shows in
 * one frame and the background is reset to it. */
static const double RECENT_RATE = 8, RESET_RATE = 1e4;
static const float RESET_CHANGE = 0.15F;

void background_clear(Background *background)
{
    buffer_release(&background->counts);
    buffer_release(&background->held);
    buffer_release(&background->levels);
}

static uint8_t *row_of(const Background *background, const Buffer *cells, int y)
{
    return (uint8_t *)cells->data + (ptrdiff_t)y * background->width;
}

static bool restart(Background *background, const Brightness *brightness, double seconds)
{
    size_t width = (size_t)brightness->plane.width, height = (size_t)brightness->plane.height;
    size_t counts_size = (width + 1) * (height + 1) * sizeof(int32_t);
    if (!buffer_reserve(&background->levels, width * height) ||
        !buffer_reserve(&background->held, width * height) ||
        !buffer_reserve(&background->counts, counts_size))
        return false;
    background->width = brightness->plane.width;
    background->height = brightness->plane.height;
    background->cell = brightness->cell;
    background->started = background->updated = seconds;
    memset(background->counts.data, 0, counts_size);
    for (int y = 0; y < background->height; y++)
        memcpy(row_of(background, &background->levels, y), plane_row(&brightness->plane, y), width);
    return true;
}

static int median_of(const int histogram[UINT8_MAX + 1], int count)
{
    int value = 0;
    for (int below = histogram[0]; 2 * below < count; below += histogram[++value])
        ;
    return value;
}

static int choose_tolerance(const Background *background, const Brightness *brightness)
{
    int differences[UINT8_MAX + 1] = {0}, count = 0;
    int64_t sum = 0, squares = 0;
    for (int y = 0; y < background->height; y += SAMPLE_STEP) {
        const uint8_t *now = plane_row(&brightness->plane, y),
                      *median = row_of(background, &background->levels, y);
        for (int x = 0; x < background->width; x += SAMPLE_STEP, count++) {
            differences[abs(now[x] - median[x])]++;
            sum += median[x];
            squares += (int64_t)median[x] * median[x];
        }
    }
    float contrast = sqrtf((float)(squares * count - sum * sum)) / (float)count;
    int tolerance =
        max_int((int)(CONTRAST_SHARE * contrast), NOISE_MULTIPLE * median_of(differences, count));
    return clamp_int(tolerance, MIN_TOLERANCE, MAX_TOLERANCE);
}

int count_differing(const uint8_t *one, const uint8_t *other, int width, int tolerance)
{
    uint8_t limit = (uint8_t)tolerance;
    int total = 0;
    /* Counts of one byte fill a vector best. */
    for (int start = 0, span = UINT8_MAX & ~15; start < width; start += span) {
        int end = min_int(start + span, width);
        uint8_t count = 0;
#pragma omp simd reduction(+ : count)
        for (int x = start; x < end; x++)
            count += byte_distance(one[x], other[x]) > limit;
        total += count;
    }
    return total;
}

bool background_compare(Background *background, const Brightness *brightness, double seconds)
{
    bool same = brightness->plane.width == background->width &&
                brightness->plane.height == background->height &&
                brightness->cell == background->cell;
    if (!same && !restart(background, brightness, seconds))
        return false;

    int width = background->width, height = background->height;
    int tolerance = background->tolerance = choose_tolerance(background, brightness);
    int32_t *above = background->counts.data;
    for (int y = 0; y < height; y++, above += width + 1) {
        const uint8_t *now = plane_row(&brightness->plane, y),
                      *median = row_of(background, &background->levels, y);
        int32_t *counts = above + width + 1;
        if (count_differing(now, median, width, tolerance) == 0) {
            memcpy(counts, above, (size_t)(width + 1) * sizeof *counts);
            continue;
        }
        for (int x = 0, in_row = 0; x < width; x++) {
            in_row += abs(now[x] - median[x]) > tolerance;
            counts[x + 1] = above[x + 1] + in_row;
        }
    }
    background->changed = (float)above[width] / (float)(width * height);
    memset(background->held.data, false, (size_t)width * (size_t)height);
    return true;
}

float background_change(const Background *background, Box box)
{
    Cells cells = background_cells(background, box);
    return (float)background_count(background, cells) / (float)max_int(cells_area(cells), 1);
}

void background_hold(Background *background, Box box)
{
    Cells cells = background_cells(background, box);
    for (int y = cells.top; y < cells.bottom; y++)
        memset(row_of(background, &background->held, y) + cells.left, true,
               (size_t)(cells.right - cells.left));
}

void background_learn(Background *background, const Brightness *brightness, double seconds,
                      double rate)
{
    double speed = rate * background->tolerance;
    double due = floor((seconds - background->updated) * speed);
    if (due < 1)
        return;
    background->updated += due / speed;

    uint8_t step = (uint8_t)fmin(due, UINT8_MAX);
    int width = background->width;
    for (int y = 0; y < background->height; y++) {
        const uint8_t *now = plane_row(&brightness->plane, y),
                      *held = row_of(background, &background->held, y);
        uint8_t *median = row_of(background, &background->levels, y);
#pragma omp simd
        for (int x = 0; x < width; x++) {
            uint8_t reach = held[x] ? 0 : step, level = median[x];
            uint8_t rise = (uint8_t)((now[x] > level ? now[x] : level) - level),
                    fall = (uint8_t)(level - (now[x] < level ? now[x] : level));
            median[x] =
                (uint8_t)(level + (rise < reach ? rise : reach) - (fall < reach ? fall : reach));
        }
    }
}

bool background_follow(Background *recent, const Brightness *brightness, double seconds)
{
    if (!background_compare(recent, brightness, seconds))
        return false;
    background_learn(recent, brightness, seconds,
                     recent->changed > RESET_CHANGE ? RESET_RATE : RECENT_RATE);
    return true;
}
