#include "pipeline/corrections/template_match.h"

#include <stdlib.h>

#include "base/numbers.h"

enum {
    EDGE_FEATURE_ONE = 127,
    SURROUND_SIDE = WINDOW_MAX_SIDE + 2 * TEMPLATE_MATCH_REACH,
    SURROUND_STRIDE = 2 * KERNEL_LANES,
};

_Static_assert(SURROUND_SIDE <= SURROUND_STRIDE, "a row of the surround fits");

/* A edge feature that is this faint before it is scaled is mostly noise, and stays short. */
static const float EDGE_FEATURE_FLOOR = 16;

/* Of the squared length that edge features can have. Noise on a flat surface stays under it. */
static const float BLANK_SHARE = 0.25F;

/* Sums of products of terms, over a cell or an area. */
typedef struct {
    int32_t both, kept, seen;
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

    EdgeFeature edge_feature;
    float scale = EDGE_FEATURE_ONE / sqrtf(squares);
    for (int o = 0; o < ORIENTATIONS; o++)
        edge_feature.terms[o] = (int16_t)(terms[o] * scale);
    return edge_feature;
}

static void edge_features_of_tile(const ChannelTile *tile, EdgeFeature *edge_features)
{
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++)
            *edge_features++ = edge_feature_at(tile, x, y);
    }
}

void edge_features_of_sample(const Window *window, const uint8_t *sample,
                             EdgeFeature *edge_features)
{
    edge_features_of_tile(&(ChannelTile){(uint8_t *)sample, window->width, window->height,
                                         window->width, CHANNELS * window->width},
                          edge_features);
}

TemplateMatch *template_match_new(const Window *window)
{
    TemplateMatch *template_match = malloc(sizeof *template_match);
    if (template_match)
        template_match->window = window;
    return template_match;
}

void template_match_free(TemplateMatch *template_match)
{
    free(template_match);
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
static Cell best_start(const TemplateMatch *template_match, const EdgeFeature *edge_features,
                       Cells area)
{
    int width = template_match->window->width, stride = width + 2 * TEMPLATE_MATCH_REACH;
    Cell best = {TEMPLATE_MATCH_REACH, TEMPLATE_MATCH_REACH, 0};
    int32_t most = 0;
    for (int down = 0; down <= 2 * TEMPLATE_MATCH_REACH; down++) {
        for (int across = 0; across <= 2 * TEMPLATE_MATCH_REACH; across++) {
            const EdgeFeature *seen = template_match->surround + down * stride + across;
            int32_t sum = 0;
            for (int y = area.top; y < area.bottom; y++)
                sum += dot(edge_features + y * width + area.left, seen + y * stride + area.left,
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

CellGrid template_match_align(TemplateMatch *template_match, Pyramid *pyramid, CellGrid grid,
                              const EdgeFeature *edge_features, Box area)
{
    const Window *window = template_match->window;
    ChannelTile tile = {(uint8_t *)template_match->cells, window->width + 2 * TEMPLATE_MATCH_REACH,
                        window->height + 2 * TEMPLATE_MATCH_REACH,
                        sizeof template_match->cells[0][0], sizeof template_match->cells[0]};
    CellGrid corner = moved(grid, -TEMPLATE_MATCH_REACH, -TEMPLATE_MATCH_REACH);
    pyramid_render_grid(pyramid, window, corner, &tile);
    edge_features_of_tile(&tile, template_match->surround);

    Cell start = best_start(template_match, edge_features, cells_of(window, area));
    Products *products = template_match->products;
    for (int y = 0; y < window->height; y++) {
        const EdgeFeature *seen = template_match->surround + (start.y + y) * tile.width + start.x;
        for (int x = 0; x < window->width; x++, edge_features++, seen++)
            *products++ = (Products){dot(edge_features, seen, 1),
                                     dot(edge_features, edge_features, 1), dot(seen, seen, 1)};
    }
    return moved(corner, start.x, start.y);
}

static Products sum_over(const TemplateMatch *template_match, Cells cells)
{
    Products sum = {0};
    for (int y = cells.top; y < cells.bottom; y++) {
        const Products *row = template_match->products + y * template_match->window->width;
        for (int x = cells.left; x < cells.right; x++)
            sum =
                (Products){sum.both + row[x].both, sum.kept + row[x].kept, sum.seen + row[x].seen};
    }
    return sum;
}

float template_match_within(const TemplateMatch *template_match, Box area)
{
    Products sum = sum_over(template_match, cells_of(template_match->window, area));
    return sum.both > 0 ? (float)sum.both / sqrtf((float)sum.kept * (float)sum.seen) : 0;
}

bool template_match_is_blank(const TemplateMatch *template_match, Box area)
{
    Cells cells = cells_of(template_match->window, area);
    Products sum = sum_over(template_match, cells);
    int most = (cells.right - cells.left) * (cells.bottom - cells.top) * EDGE_FEATURE_ONE *
               EDGE_FEATURE_ONE;
    return (float)max_int(sum.kept, sum.seen) <= BLANK_SHARE * (float)most;
}
