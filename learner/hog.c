#include "learner/hog.h"

#include <math.h>
#include <string.h>

/* Brings a channel's usual values near 1. */
static const float UNIT = 1.0F / 64;

/* Nine points bound a block's four cells. */
enum { POINTS = 3 };

typedef struct {
    Bins at[POINTS][POINTS];
} Grid;

Patch integrate_canvas(Bins *integral, const Canvas *canvas)
{
    ptrdiff_t stride = canvas->width + 1;
    memset(integral, 0, (size_t)stride * sizeof *integral);
    for (int y = 0; y < canvas->height; y++) {
        const Bins *above = integral + y * stride;
        Bins *row = integral + (y + 1) * stride;
        const uint8_t *cells = canvas->cells + y * canvas->row_stride +
                               (CHANNELS - ORIENTATIONS) * canvas->channel_stride;
        Bins sum = row[0] = (Bins){0};
        for (int x = 0; x < canvas->width; x++) {
#pragma GCC unroll 6
            for (int k = 0; k < ORIENTATIONS; k++)
                sum.of[k] += UNIT * (float)cells[k * canvas->channel_stride + x];
            Bins total = above[x + 1];
            for (int k = 0; k < BINS; k++)
                total.of[k] += sum.of[k];
            row[x + 1] = total;
        }
    }
    return (Patch){integral, stride};
}

Patch integrate_sample(Bins *integral, const Window *window, const uint8_t *sample)
{
    return integrate_canvas(integral, &(Canvas){(uint8_t *)sample, window->width, window->height,
                                                window->width, window->width * CHANNELS});
}

static inline Bins mix(const Bins *a, float a_share, const Bins *b, float b_share)
{
    Bins result;
    for (int k = 0; k < BINS; k++)
        result.of[k] = a_share * a->of[k] + b_share * b->of[k];
    return result;
}

/* A point between two entries of the integral along one axis. */
typedef struct {
    int before;
    float share; /* of the entry after */
} Point;

/* The last point looks back rather than ahead, since it may lie on the patch's far edge. */
static inline Point point_at(float start, float end, int index)
{
    float position = start + (float)index * (end - start);
    int before = (int)(index < POINTS - 1 ? position : position - 1e-3F);
    return (Point){before, position - (float)before};
}

/* The integral at the nine points and, unless NULL, its slopes there. */
static inline void read_grid(const float corners[CORNERS], Patch patch, Grid *values, Grid *across,
                             Grid *down)
{
    for (int j = 0; j < POINTS; j++) {
        Point y = point_at(corners[Y0], corners[Y1], j);
        for (int i = 0; i < POINTS; i++) {
            Point x = point_at(corners[X0], corners[X1], i);
            const Bins *upper = patch.origin + y.before * patch.stride + x.before;
            const Bins *lower = upper + patch.stride;
            Bins left = mix(&upper[0], 1 - y.share, &lower[0], y.share);
            Bins right = mix(&upper[1], 1 - y.share, &lower[1], y.share);
            values->at[j][i] = mix(&left, 1 - x.share, &right, x.share);
            if (!across)
                continue;
            Bins top = mix(&upper[0], 1 - x.share, &upper[1], x.share);
            Bins bottom = mix(&lower[0], 1 - x.share, &lower[1], x.share);
            across->at[j][i] = mix(&right, 1, &left, -1);
            down->at[j][i] = mix(&bottom, 1, &top, -1);
        }
    }
}

static inline Descriptor cell_means(const Grid *grid, const float corners[CORNERS])
{
    float per_area = 1 / ((corners[X1] - corners[X0]) * (corners[Y1] - corners[Y0]));
    Descriptor means;
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        const Bins *upper = &grid->at[cell / 2][cell % 2],
                   *lower = &grid->at[cell / 2 + 1][cell % 2];
        for (int k = 0; k < BINS; k++) {
            means.of[cell][k] =
                per_area * ((lower[1].of[k] - lower[0].of[k]) - (upper[1].of[k] - upper[0].of[k]));
        }
    }
    return means;
}

Descriptor block_describe(const float corners[CORNERS], Patch patch)
{
    Grid values;
    read_grid(corners, patch, &values, NULL, NULL);
    return cell_means(&values, corners);
}

float descriptor_dot(const Descriptor *a, const Descriptor *b)
{
    float sums[BINS] = {0};
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            sums[k] += a->of[cell][k] * b->of[cell][k];
    }
    return (sums[0] + sums[4]) + (sums[1] + sums[5]) + (sums[2] + sums[3]);
}

float squash(float excess)
{
    return (float)M_2_PI * atanf(excess);
}

float block_vote(const Block *block, Patch patch)
{
    Descriptor h = block_describe(block->corners, patch);
    return squash(descriptor_dot(&block->direction, &h) - block->threshold);
}

/* Equation 7, projected on beta. Point n lies at (1 - n) x0 + n x1, so it moves 1 - n times as fast
 * as x0 and n times as fast as x1. */
static float projected_slope(const Block *block, const Grid *slopes, int corner)
{
    Grid moved;
    for (int j = 0; j < POINTS; j++) {
        for (int i = 0; i < POINTS; i++) {
            int n = corner == X0 || corner == X1 ? i : j;
            float speed = (float)(corner == X1 || corner == Y1 ? n : 1 - n);
            for (int k = 0; k < BINS; k++)
                moved.at[j][i].of[k] = speed * slopes->at[j][i].of[k];
        }
    }
    Descriptor change = cell_means(&moved, block->corners);
    return descriptor_dot(&block->direction, &change);
}

float block_gradient(const Block *block, Patch patch, Block *gradient)
{
    const float *corners = block->corners;
    Grid values, across, down;
    read_grid(corners, patch, &values, &across, &down);
    Descriptor h = cell_means(&values, corners);
    float projection = descriptor_dot(&block->direction, &h);
    float excess = projection - block->threshold;
    float steepness = (float)M_2_PI / (1 + excess * excess);

    /* A mean also falls as its cell grows. */
    float widening = projection / (corners[X1] - corners[X0]);
    float heightening = projection / (corners[Y1] - corners[Y0]);
    gradient->corners[X0] = steepness * (projected_slope(block, &across, X0) + widening);
    gradient->corners[X1] = steepness * (projected_slope(block, &across, X1) - widening);
    gradient->corners[Y0] = steepness * (projected_slope(block, &down, Y0) + heightening);
    gradient->corners[Y1] = steepness * (projected_slope(block, &down, Y1) - heightening);
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            gradient->direction.of[cell][k] = steepness * h.of[cell][k];
    }
    gradient->threshold = -steepness;
    return squash(excess);
}

float blocks_score(const Block *blocks, int count, Patch patch)
{
    float score = 0;
    for (int m = 0; m < count; m++)
        score += block_vote(&blocks[m], patch);
    return score;
}
