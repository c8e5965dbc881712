#include "pipeline/corrections/template_match.h"

#include <stdlib.h>

#include "base/numbers.h"

enum {
    REACH = 3, /* cells searched each way: about a tenth of a person's height */
    EDGE_FEATURE_ONE = 127,
    SURROUND_SIDE = WINDOW_MAX_SIDE + 2 * REACH,
    SURROUND_STRIDE = 2 * KERNEL_LANES,
};

_Static_assert(SURROUND_SIDE <= SURROUND_STRIDE, "a row of the surround fits");

/* An edge feature that is this faint before it is scaled is mostly noise, and stays short. */
static const float EDGE_FEATURE_FLOOR = 16;

/* Of the squared length that edge features can have. Noise on a flat surface stays under it. */
static const float BLANK_SHARE = 0.25F;

/* Sums of products of terms, over a cell or an area. */
typedef struct {
    int32_t cross, stored, present;
} Products;

struct TemplateMatch {
    const Window *window;
    uint8_t cells[SURROUND_SIDE][CHANNELS][SURROUND_STRIDE]; /* the window and its reach */
    EdgeFeature surround[SURROUND_SIDE * SURROUND_SIDE];
    Products products[WINDOW_MAX_SIDE * WINDOW_MAX_SIDE];
};

static EdgeFeature edge_feature_at(const ChannelTile *tile, int x, int y)
{
    const uint8_t *cell = tile->cells + y * tile->row_stride + x;
    ptrdiff_t left = x > 0 ? -1 : 0, right = x + 1 < tile->width ? 1 : 0;
    ptrdiff_t up = y > 0 ? -tile->row_stride : 0;
    ptrdiff_t down = y + 1 < tile->height ? tile->row_stride : 0;

    float terms[ORIENTATIONS], squares = EDGE_FEATURE_FLOOR * EDGE_FEATURE_FLOOR;
    for (int o = 0; o < ORIENTATIONS; o++) {
        const uint8_t *edge = cell + (CHANNELS - ORIENTATIONS + o) * tile->channel_stride;
        terms[o] = (float)(4 * *edge - edge[left] - edge[right] - edge[up] - edge[down]);
        squares += terms[o] * terms[o];
    }

    EdgeFeature feature;
    float scale = EDGE_FEATURE_ONE / sqrtf(squares);
    for (int o = 0; o < ORIENTATIONS; o++)
        feature.terms[o] = (int16_t)(terms[o] * scale);
    return feature;
}

static void edge_features_of_tile(const ChannelTile *tile, EdgeFeature *features)
{
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++)
            *features++ = edge_feature_at(tile, x, y);
    }
}

void edge_features_of_sample(const Window *window, const uint8_t *sample, EdgeFeature *features)
{
    edge_features_of_tile(&(ChannelTile){(uint8_t *)sample, window->width, window->height,
                                         window->width, CHANNELS * window->width},
                          features);
}

TemplateMatch *template_match_new(const Window *window)
{
    TemplateMatch *matcher = malloc(sizeof *matcher);
    if (matcher)
        matcher->window = window;
    return matcher;
}

void template_match_free(TemplateMatch *matcher)
{
    free(matcher);
}

static int32_t dot(const EdgeFeature *a, const EdgeFeature *b, int count)
{
    int32_t sum = 0;
    const int16_t *first = (const int16_t *)a, *second = (const int16_t *)b;
#pragma omp simd reduction(+ : sum)
    for (int t = 0; t < count * ORIENTATIONS; t++)
        sum += first[t] * second[t];
    return sum;
}

/* Without the window's outermost cells, whose edge features in a sample lack a neighbour. */
static Cells cells_of(const Window *window, Box area)
{
    return (Cells){clamp_int((int)floorf(area.x), 1, window->width - 1),
                   clamp_int((int)floorf(area.y), 1, window->height - 1),
                   clamp_int((int)ceilf(area.x + area.w), 1, window->width - 1),
                   clamp_int((int)ceilf(area.y + area.h), 1, window->height - 1)};
}

/* The cell of the surround at which the window starts when it agrees best. */
static Cell best_start(const TemplateMatch *matcher, const EdgeFeature *features, Cells area)
{
    int width = matcher->window->width, stride = width + 2 * REACH;
    Cell best = {REACH, REACH, 0};
    int32_t most = 0;
    for (int down = 0; down <= 2 * REACH; down++) {
        for (int across = 0; across <= 2 * REACH; across++) {
            const EdgeFeature *present = matcher->surround + down * stride + across;
            int32_t sum = 0;
            for (int y = area.top; y < area.bottom; y++)
                sum += dot(features + y * width + area.left, present + y * stride + area.left,
                           area.right - area.left);
            if (sum > most) {
                most = sum;
                best = (Cell){across, down, 0};
            }
        }
    }
    return best;
}

static CellGrid moved(CellGrid grid, int across, int down)
{
    return (CellGrid){grid.x + (float)across * grid.cell, grid.y + (float)down * grid.cell,
                      grid.cell};
}

CellGrid template_match_align(TemplateMatch *matcher, Pyramid *pyramid, CellGrid grid,
                              const EdgeFeature *features, Box area)
{
    const Window *window = matcher->window;
    ChannelTile tile = {(uint8_t *)matcher->cells, window->width + 2 * REACH,
                        window->height + 2 * REACH, sizeof matcher->cells[0][0],
                        sizeof matcher->cells[0]};
    CellGrid corner = moved(grid, -REACH, -REACH);
    pyramid_render_grid(pyramid, window, corner, &tile);
    edge_features_of_tile(&tile, matcher->surround);

    Cell start = best_start(matcher, features, cells_of(window, area));
    Products *products = matcher->products;
    for (int y = 0; y < window->height; y++) {
        const EdgeFeature *present = matcher->surround + (start.y + y) * tile.width + start.x;
        for (int x = 0; x < window->width; x++, features++, present++)
            *products++ = (Products){dot(features, present, 1), dot(features, features, 1),
                                     dot(present, present, 1)};
    }
    return moved(corner, start.x, start.y);
}

static Products sum_over(const TemplateMatch *matcher, Cells cells)
{
    Products sum = {0};
    for (int y = cells.top; y < cells.bottom; y++) {
        const Products *row = matcher->products + y * matcher->window->width;
        for (int x = cells.left; x < cells.right; x++)
            sum = (Products){sum.cross + row[x].cross, sum.stored + row[x].stored,
                             sum.present + row[x].present};
    }
    return sum;
}

float template_match_within(const TemplateMatch *matcher, Box area)
{
    Products sum = sum_over(matcher, cells_of(matcher->window, area));
    return sum.cross > 0 ? (float)sum.cross / sqrtf((float)sum.stored * (float)sum.present) : 0;
}

bool template_match_is_blank(const TemplateMatch *matcher, Box area)
{
    Cells cells = cells_of(matcher->window, area);
    Products sum = sum_over(matcher, cells);
    int most = (cells.right - cells.left) * (cells.bottom - cells.top) * EDGE_FEATURE_ONE *
               EDGE_FEATURE_ONE;
    return (float)max_int(sum.stored, sum.present) <= BLANK_SHARE * (float)most;
}
