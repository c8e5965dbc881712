#include "detector/hog.h"

#include <math.h>
#include <string.h>

#include "base/float4.h"

/* Brings a channel's usual values near 1. */
static const float UNIT = 1.0F / 64;

/* Nine points bound a block's four cells. */
enum { POINTS = 3 };

/* Cells. More than a float's rounding of any position in a window. */
static const float EDGE_SLACK = 1e-3F;

Patch integrate_tile(Bins *integral, const ChannelTile *tile)
{
    _Static_assert(ORIENTATIONS == 6 && BINS == 2 * FLOAT4, "the bins are read one by one");
    ptrdiff_t stride = tile->width + 1, next = tile->channel_stride;
    memset(integral, 0, (size_t)stride * sizeof *integral);
    for (int y = 0; y < tile->height; y++) {
        const Bins *above = integral + y * stride;
        Bins *row = integral + (y + 1) * stride;
        const uint8_t *cells =
            tile->cells + y * tile->row_stride + (CHANNELS - ORIENTATIONS) * next;
        row[0] = (Bins){0};
        Float4 low = {0}, high = {0};
        for (int x = 0; x < tile->width; x++) {
            const uint8_t *cell = cells + x;
            low += UNIT * (Float4){cell[0], cell[next], cell[2 * next], cell[3 * next]};
            high += UNIT * (Float4){cell[4 * next], cell[5 * next]};
            float4_store(row[x + 1].of, float4_load(above[x + 1].of) + low);
            float4_store(row[x + 1].of + FLOAT4, float4_load(above[x + 1].of + FLOAT4) + high);
        }
    }
    return (Patch){integral, stride};
}

Patch integrate_sample(Bins *integral, const Window *window, const uint8_t *sample)
{
    return integrate_tile(integral, &(ChannelTile){(uint8_t *)sample, window->width, window->height,
                                                   window->width, window->width * CHANNELS});
}

/* A point between two entries of the integral along one axis. */
typedef struct {
    int before;
    float share; /* of the entry after */
} AxisPoint;

/* The last point looks back rather than ahead, since it may lie on the patch's far edge. */
static INLINED AxisPoint point_at(float start, float end, int index)
{
    float position = (float[POINTS]){start, end, 2 * end - start}[index];
    int before = (int)(index < POINTS - 1 ? position : position - EDGE_SLACK);
    return (AxisPoint){before, position - (float)before};
}

/* Four of the bins, at each of the nine points. */
typedef struct {
    Float4 at[POINTS][POINTS];
} PointValues;

/* The integral, and its slopes. Those that go unused cost nothing. */
typedef struct {
    PointValues values, across, down;
} Interpolated;

static INLINED Interpolated interpolate(const float corners[CORNERS], Patch patch, int bin)
{
    Interpolated integral;
    UNROLLED
    for (int j = 0; j < POINTS; j++) {
        AxisPoint y = point_at(corners[Y0], corners[Y1], j);
        UNROLLED
        for (int i = 0; i < POINTS; i++) {
            AxisPoint x = point_at(corners[X0], corners[X1], i);
            const Bins *upper = patch_shifted(patch, x.before, y.before).origin;
            const Bins *lower = upper + patch.stride;
            Float4 top = float4_load(&upper[0].of[bin]), bottom = float4_load(&lower[0].of[bin]);
            Float4 top_slope = float4_load(&upper[1].of[bin]) - top;
            Float4 bottom_slope = float4_load(&lower[1].of[bin]) - bottom;
            top += x.share * top_slope;
            bottom += x.share * bottom_slope;
            integral.values.at[j][i] = top + y.share * (bottom - top);
            integral.across.at[j][i] = top_slope + y.share * (bottom_slope - top_slope);
            integral.down.at[j][i] = bottom - top;
        }
    }
    return integral;
}

/* Whole corners, such as the exhaustive search tries, need a quarter of the reads. */
static INLINED PointValues read_whole(const float corners[CORNERS], Patch patch, int bin)
{
    const Bins *first = patch_shifted(patch, (int)corners[X0], (int)corners[Y0]).origin;
    int width = (int)corners[X1] - (int)corners[X0], height = (int)corners[Y1] - (int)corners[Y0];
    PointValues values;
    UNROLLED
    for (int j = 0; j < POINTS; j++) {
        UNROLLED
        for (int i = 0; i < POINTS; i++)
            values.at[j][i] = float4_load(&first[j * height * patch.stride + i * width].of[bin]);
    }
    return values;
}

static INLINED bool are_whole(const float corners[CORNERS])
{
    UNROLLED
    for (int c = 0; c < CORNERS; c++) {
        if (corners[c] != (float)(int)corners[c])
            return false;
    }
    return true;
}

static INLINED float per_cell_area(const float corners[CORNERS])
{
    return 1 / ((corners[X1] - corners[X0]) * (corners[Y1] - corners[Y0]));
}

/* Equation 6. */
static INLINED void store_means(HogDescriptor *h, int bin, PointValues values, float per_area)
{
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        int j = cell / 2, i = cell % 2;
        Float4 sum = (values.at[j + 1][i + 1] - values.at[j + 1][i]) -
                     (values.at[j][i + 1] - values.at[j][i]);
        float4_store(&h->of[cell][bin], per_area * sum);
    }
}

static INLINED HogDescriptor describe(const float corners[CORNERS], Patch patch)
{
    float per_area = per_cell_area(corners);
    HogDescriptor h;
    if (are_whole(corners)) {
        store_means(&h, 0, read_whole(corners, patch, 0), per_area);
        store_means(&h, FLOAT4, read_whole(corners, patch, FLOAT4), per_area);
    } else {
        store_means(&h, 0, interpolate(corners, patch, 0).values, per_area);
        store_means(&h, FLOAT4, interpolate(corners, patch, FLOAT4).values, per_area);
    }
    return h;
}

HogDescriptor block_describe(const float corners[CORNERS], Patch patch)
{
    return describe(corners, patch);
}

static INLINED float dot(const HogDescriptor *a, const HogDescriptor *b)
{
    Float4 terms[BLOCK_CELLS];
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        terms[cell] = float4_load(a->of[cell]) * float4_load(b->of[cell]) +
                      float4_load(a->of[cell] + FLOAT4) * float4_load(b->of[cell] + FLOAT4);
    }
    return float4_sum((terms[0] + terms[1]) + (terms[2] + terms[3]));
}

float descriptor_dot(const HogDescriptor *a, const HogDescriptor *b)
{
    return dot(a, b);
}

static INLINED float excess_of(const HogBlock *block, Patch patch)
{
    HogDescriptor h = describe(block->corners, patch);
    return dot(&block->direction, &h) - block->threshold;
}

float block_vote(const HogBlock *block, Patch patch)
{
    return squash(excess_of(block, patch));
}

/* What the integral at each point counts for in beta . h, times a cell's area. */
static INLINED PointValues point_weights(const HogDescriptor *direction, int bin)
{
    Float4 a = float4_load(&direction->of[0][bin]), b = float4_load(&direction->of[1][bin]);
    Float4 c = float4_load(&direction->of[2][bin]), d = float4_load(&direction->of[3][bin]);
    return (PointValues){{{a, b - a, -b}, {c - a, (d - c) - (b - a), b - d}, {-c, c - d, d}}};
}

/* Equation 7, projected on beta. Point n lies at (1 - n) x0 + n x1, so it moves 1 - n times as fast
 * as x0 and n times as fast as x1. */
static INLINED void add_slopes(Float4 slopes[CORNERS], const Interpolated *integral,
                               PointValues weights)
{
    Float4 columns[POINTS] = {0}, rows[POINTS] = {0};
    UNROLLED
    for (int j = 0; j < POINTS; j++) {
        UNROLLED
        for (int i = 0; i < POINTS; i++) {
            columns[i] += weights.at[j][i] * integral->across.at[j][i];
            rows[j] += weights.at[j][i] * integral->down.at[j][i];
        }
    }
    slopes[X0] += columns[0] - columns[2];
    slopes[X1] += columns[1] + 2 * columns[2];
    slopes[Y0] += rows[0] - rows[2];
    slopes[Y1] += rows[1] + 2 * rows[2];
}

float block_gradient(const HogBlock *block, Patch patch, HogBlock *gradient)
{
    const float *corners = block->corners;
    float per_area = per_cell_area(corners);
    HogDescriptor h;
    Float4 slopes[CORNERS] = {0};
    UNROLLED
    for (int bin = 0; bin < BINS; bin += FLOAT4) {
        Interpolated integral = interpolate(corners, patch, bin);
        store_means(&h, bin, integral.values, per_area);
        add_slopes(slopes, &integral, point_weights(&block->direction, bin));
    }
    float projection = dot(&block->direction, &h);
    float excess = projection - block->threshold;
    float steepness = (float)M_2_PI / (1 + excess * excess);

    /* A mean also falls as its cell grows. */
    float widening = projection / (corners[X1] - corners[X0]);
    float heightening = projection / (corners[Y1] - corners[Y0]);
    gradient->corners[X0] = steepness * (per_area * float4_sum(slopes[X0]) + widening);
    gradient->corners[X1] = steepness * (per_area * float4_sum(slopes[X1]) - widening);
    gradient->corners[Y0] = steepness * (per_area * float4_sum(slopes[Y0]) + heightening);
    gradient->corners[Y1] = steepness * (per_area * float4_sum(slopes[Y1]) - heightening);
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            gradient->direction.of[cell][k] = steepness * h.of[cell][k];
    }
    gradient->threshold = -steepness;
    return squash(excess);
}

float blocks_score(const HogBlock *blocks, int count, Patch patch)
{
    float score = 0;
    for (int m = 0; m < count; m++)
        score += squash(excess_of(&blocks[m], patch));
    return score;
}
