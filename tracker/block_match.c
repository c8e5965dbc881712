#include "tracker/block_match.h"

#include <stdlib.h>

#include "base/numbers.h"

/* The grid covers this much of the box. The rest is mostly background, which does not move. */
static const float CORE_WIDTH = 0.8F;
static const float CORE_HEIGHT = 0.85F;

enum { POINTS = BLOCK_SIDE * BLOCK_SIDE, COARSE_STEPS = 4, STEPS_PER_SIDE = 16 };

/* A point's weight grows with its difference from the background. A share of that difference stands
 * in for the contrast of a plain object. */
enum { LEVELS_PER_WEIGHT = 3, MAX_EXTRA_WEIGHT = 7 };
static const float FOREGROUND_CONTRAST = 0.7F;

static const float NOISE = 2;         /* grey levels, added to the contrast of a flat template */
static const float MAX_MISMATCH = 2;  /* of one point, so that a limb cannot outweigh the body */
static const float STEP_COST = 0.01F; /* of a coarse step, so that a tie stays where it is */

/* The mismatch of a place that has none of the template's change. It keeps dark trousers from
 * matching a tree trunk. */
static const float BACKGROUND_MISMATCH = 0.6F;

typedef struct {
    int x[BLOCK_SIDE], y[BLOCK_SIDE]; /* cells */
} SamplePoints;

static SamplePoints points_of(const Brightness *brightness, Box box)
{
    SamplePoints points;
    for (int i = 0; i < BLOCK_SIDE; i++) {
        float from_centre = ((float)i + 0.5F) / BLOCK_SIDE - 0.5F;
        points.x[i] = (int)((box.x + box.w * (0.5F + CORE_WIDTH * from_centre)) / brightness->cell);
        points.y[i] =
            (int)((box.y + box.h * (0.5F + CORE_HEIGHT * from_centre)) / brightness->cell);
    }
    return points;
}

static void sample(const Plane *plane, const SamplePoints *points, int dx, int dy,
                   uint8_t levels[POINTS])
{
    int columns[BLOCK_SIDE];
    for (int x = 0; x < BLOCK_SIDE; x++)
        columns[x] = clamp_int(points->x[x] + dx, 0, plane->width - 1);
    for (int y = 0; y < BLOCK_SIDE; y++) {
        const uint8_t *row = plane_row(plane, clamp_int(points->y[y] + dy, 0, plane->height - 1));
#pragma GCC unroll 16
        for (int x = 0; x < BLOCK_SIDE; x++)
            *levels++ = row[columns[x]];
    }
}

BlockTemplate block_template(const Brightness *brightness, const Plane *background, int tolerance,
                             Box box)
{
    BlockTemplate template = {.box = box};
    SamplePoints points = points_of(brightness, box);
    uint8_t behind[POINTS];
    sample(&brightness->plane, &points, 0, 0, template.levels);
    sample(background, &points, 0, 0, behind);

    int sum = 0, weights = 0, deviations = 0, differences = 0, foreground = 0, changed = 0;
    for (int i = 0; i < POINTS; i++)
        sum += template.levels[i];
    for (int i = 0; i < POINTS; i++) {
        int difference = abs(template.levels[i] - behind[i]);
        int weight = template.weights[i] =
            (uint8_t)(1 + min_int(difference / LEVELS_PER_WEIGHT, MAX_EXTRA_WEIGHT));
        weights += weight;
        deviations += weight * abs(template.levels[i] - sum / POINTS);
        differences += weight * difference;
        foreground += difference;
        changed += difference > tolerance;
    }
    template.weight_sum = weights;
    template.foreground = (float)foreground / POINTS;
    template.change = (float)changed / POINTS;
    template.contrast =
        (float)max_int(deviations, (int)(FOREGROUND_CONTRAST * (float)differences)) /
            (float)weights +
        NOISE;
    return template;
}

static float mismatch_at(const BlockTemplate *template, const Plane *plane,
                         const SamplePoints *points, int dx, int dy)
{
    uint8_t found[POINTS];
    sample(plane, points, dx, dy, found);
    uint8_t limit = (uint8_t)fminf(MAX_MISMATCH * template->contrast, UINT8_MAX);
    int sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < POINTS; i++) {
        uint8_t gap = byte_distance(template->levels[i], found[i]);
        sum += (uint16_t)(template->weights[i] * (uint8_t)(gap < limit ? gap : limit));
    }
    return (float)sum / (float)template->weight_sum / template->contrast;
}

BlockMatch block_match(const BlockTemplate *template, const Brightness *brightness,
                       const Background *usual, Box expected)
{
    Box box = template->box;
    float cell = brightness->cell;
    SamplePoints points = points_of(brightness, box);
    int start_x = (int)lroundf((box_centre_x(expected) - box_centre_x(box)) / cell);
    int start_y = (int)lroundf((box_centre_y(expected) - box_centre_y(box)) / cell);
    int coarse = max_int((int)(box_side(box) / cell / STEPS_PER_SIDE + 0.5F), 1);

    Box core = {box.x + box.w * (1 - CORE_WIDTH) / 2, box.y + box.h * (1 - CORE_HEIGHT) / 2,
                box.w * CORE_WIDTH, box.h * CORE_HEIGHT};
    int best_x = start_x, best_y = start_y;
    float least = INFINITY, mismatch = 0;
    for (int step = coarse, reach = COARSE_STEPS; step > 0; step /= 2, reach = 1) {
        int centre_x = best_x, centre_y = best_y;
        for (int y = centre_y - reach * step; y <= centre_y + reach * step; y += step) {
            for (int x = centre_x - reach * step; x <= centre_x + reach * step; x += step) {
                Box place = box_shifted(core, (float)x * cell, (float)y * cell);
                float missing =
                    usual ? fmaxf(template->change - background_change(usual, place), 0) : 0;
                float here = mismatch_at(template, &brightness->plane, &points, x, y) +
                             BACKGROUND_MISMATCH * missing;
                float steps = (float)(abs(x - start_x) + abs(y - start_y)) / (float)coarse;
                if (here + STEP_COST * steps < least) {
                    least = here + STEP_COST * steps;
                    mismatch = here;
                    best_x = x;
                    best_y = y;
                }
            }
        }
    }
    return (BlockMatch){box_shifted(box, (float)best_x * cell, (float)best_y * cell), mismatch};
}
