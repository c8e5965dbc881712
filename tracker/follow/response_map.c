#include "tracker/follow/response_map.h"

#include <string.h>

#include "base/numbers.h"

enum {
    POINTS = 3,         /* that bound a block's cells along one axis */
    LANES = SHIFTS + 1, /* the last shift interpolates towards one more column */
    AREA = SHIFTS * LANES,
    TAPS = POINTS * 2 * ORIENTATIONS,
    MAX_SIDE = WINDOW_MAX_SIDE + SHIFTS,
};

/* The vector that every processor has, at any address. */
typedef float UnalignedFloat4
    __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

/* The integral histogram, ordered by row, then orientation, then column. */
typedef struct {
    int width;
    float values[MAX_SIDE * ORIENTATIONS * MAX_SIDE];
} OrientationPlanes;

/* What one column of a block's nine points adds to its projection. */
typedef struct {
    int offsets[TAPS];
    float weights[TAPS];
    float share; /* of the next column */
} ColumnFilter;

static void split_planes(OrientationPlanes *planes, const Window *window, Patch patch)
{
    Patch whole = patch_shifted(patch, -REACH, -REACH);
    planes->width = (int)whole.stride;
    float *out = planes->values;
    for (int y = 0; y <= window->height + 2 * REACH; y++) {
        for (int k = 0; k < ORIENTATIONS; k++) {
            for (int x = 0; x < planes->width; x++)
                *out++ = whole.origin[y * whole.stride + x].of[k];
        }
    }
}

/* Returns the entry before a point, and gives the share of the one after. */
static int locate(float start, float end, int point, int size, float *share)
{
    float position = start + (float)point * (end - start);
    int before = min_int((int)position, size - 1);
    *share = position - (float)before;
    return before;
}

/* A point counts for the cells that it begins or ends on both axes, and against the others. */
static float point_weight(const HogBlock *block, int i, int j, int k)
{
    float weight = 0;
    for (int y = max_int(j - 1, 0); y <= min_int(j, 1); y++) {
        for (int x = max_int(i - 1, 0); x <= min_int(i, 1); x++)
            weight += ((x == i) == (y == j) ? 1.0F : -1.0F) * block->direction.of[2 * y + x][k];
    }
    return weight;
}

static void plan_filter(ColumnFilter *filter, const HogBlock *block, int i, const Window *window,
                        int width)
{
    const float *corners = block->corners;
    float per_area = 1 / ((corners[X1] - corners[X0]) * (corners[Y1] - corners[Y0]));
    int x = locate(corners[X0], corners[X1], i, window->width, &filter->share);
    for (int j = 0, tap = 0; j < POINTS; j++) {
        float lower;
        int y = locate(corners[Y0], corners[Y1], j, window->height, &lower);
        for (int k = 0; k < ORIENTATIONS; k++) {
            float weight = per_area * point_weight(block, i, j, k);
            for (int below = 0; below < 2; below++, tap++) {
                filter->offsets[tap] = ((y + below) * ORIENTATIONS + k) * width + x;
                filter->weights[tap] = weight * (below ? lower : 1 - lower);
            }
        }
    }
}

static void filter_row(float out[LANES], const ColumnFilter *filter, const float *row)
{
    UnalignedFloat4 sums[LANES / 4] = {0};
    for (int tap = 0; tap < TAPS; tap++) {
        const UnalignedFloat4 *in = (const UnalignedFloat4 *)(row + filter->offsets[tap]);
#pragma GCC unroll 4
        for (int x = 0; x < LANES / 4; x++)
            sums[x] += filter->weights[tap] * in[x];
    }
    memcpy(out, sums, sizeof sums);
}

static void add_filtered(float projections[AREA], const ColumnFilter *filter,
                         const OrientationPlanes *planes)
{
    float sums[AREA + 1];
    sums[AREA] = 0;
    for (int y = 0; y < SHIFTS; y++)
        filter_row(sums + y * LANES, filter, planes->values + y * ORIENTATIONS * planes->width);
#pragma omp simd
    for (int i = 0; i < AREA; i++)
        projections[i] += sums[i] + filter->share * (sums[i + 1] - sums[i]);
}

void response_map_of_blocks(const HogBlock *blocks, int count, const Window *window, Patch patch,
                            ResponseMap *map)
{
    OrientationPlanes planes;
    split_planes(&planes, window, patch);
    float votes[AREA] = {0};
    for (const HogBlock *block = blocks; block < blocks + count; block++) {
        float projections[AREA] = {0};
        for (int i = 0; i < POINTS; i++) {
            ColumnFilter filter;
            plan_filter(&filter, block, i, window, planes.width);
            add_filtered(projections, &filter, &planes);
        }
#pragma omp simd
        for (int i = 0; i < AREA; i++)
            votes[i] += squash(projections[i] - block->threshold);
    }
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++)
            map->at[y][x] = votes[y * LANES + x] / (float)count;
    }
}
