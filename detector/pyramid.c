#include "detector/pyramid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "detector/channels.h"

enum {
    POSITION_ONE = 1 << 16,
    PREFETCH_ROWS = 3,
    CACHE_BYTES = 1 << 20,
};

/* Chroma spans little of its range in most scenes, and thresholds on it need the resolution. */
static const float CHROMA_GAIN = 2;

_Static_assert(CUT_MAX_SIDE <= 2 * KERNEL_LANES, "a line of window_cells holds the widest");

struct Pyramid {
    const Kernels *kernels;
    Frame frame;
    int finest, coarsest;                       /* the octaves that are loaded */
    Plane colour[MAX_OCTAVES][COLOUR_CHANNELS]; /* [i] has a pixel for each cell of octave i */
    Brightness brightness;
    Octave octaves[MAX_OCTAVES];                 /* [i] has cells of 2 << i pixels */
    Buffer halves[MAX_OCTAVES][COLOUR_CHANNELS]; /* the memory of `colour` */
    Buffer blended;                              /* one row of an octave */
    _Alignas(KERNEL_LANES) uint8_t window_cells[CUT_MAX_SIDE * CHANNELS * 2 * KERNEL_LANES];
};

float level_cell_size(int level)
{
    return 4 * exp2f((float)level / LEVELS_PER_OCTAVE);
}

int level_nearest(float cell_size)
{
    return (int)lroundf(log2f(cell_size / level_cell_size(0)) * LEVELS_PER_OCTAVE);
}

int level_for_height(const Window *window, float pixels)
{
    const float rounding_slack = 1e-3F;
    float octaves = log2f(pixels / (window->object_height * level_cell_size(0)));
    return (int)floorf(octaves * LEVELS_PER_OCTAVE + rounding_slack);
}

Box window_box(const Window *window, WindowPos place)
{
    float cell = level_cell_size(place.level);
    return (Box){
        .x = cell * ((float)place.x + ((float)window->width - window->object_width) / 2),
        .y = cell * ((float)place.y + ((float)window->height - window->object_height) / 2),
        .w = cell * window->object_width,
        .h = cell * window->object_height,
    };
}

int level_octave(int level)
{
    return max_int(level + LEVELS_PER_OCTAVE + (LEVELS_PER_OCTAVE - 1) / 2, 0) / LEVELS_PER_OCTAVE;
}

Pyramid *pyramid_new(const Kernels *kernels)
{
    Pyramid *pyramid = aligned_alloc(_Alignof(Pyramid), sizeof *pyramid);
    if (pyramid)
        *pyramid = (Pyramid){.kernels = kernels};
    return pyramid;
}

void pyramid_free(Pyramid *pyramid)
{
    if (!pyramid)
        return;
    for (int i = 0; i < MAX_OCTAVES; i++) {
        octave_clear(&pyramid->octaves[i]);
        for (int c = 0; c < COLOUR_CHANNELS; c++)
            buffer_release(&pyramid->halves[i][c]);
    }
    buffer_release(&pyramid->blended);
    free(pyramid);
}

static bool halve_plane(const Kernels *kernels, const Plane *in, Buffer *memory, Plane *out)
{
    int width = in->width / 2, height = in->height / 2;
    ptrdiff_t stride = round_up(width, KERNEL_LANES);
    if (!buffer_reserve(memory, (size_t)(stride * height)))
        return false;

    uint8_t *pixels = memory->data;
    for (int y = 0; y < height; y++)
        kernels->halve(pixels + y * stride, plane_row(in, 2 * y), plane_row(in, 2 * y + 1), width);
    *out = (Plane){pixels, stride, width, height};
    return true;
}

/* 4:2:0 chroma already has one pixel for each cell of the first octave. */
static bool load_octave(Pyramid *pyramid, int i)
{
    const Kernels *kernels = pyramid->kernels;
    const Frame *frame = &pyramid->frame;
    Plane *colour = pyramid->colour[i];
    colour[1] = frame->u;
    colour[2] = frame->v;
    for (int c = 0; c < (i == 0 ? 1 : COLOUR_CHANNELS); c++) {
        const Plane *finer = i == 0 ? &frame->y : &pyramid->colour[i - 1][c];
        if (!halve_plane(kernels, finer, &pyramid->halves[i][c], &colour[c]))
            return false;
    }
    pyramid->coarsest = i;
    if (i < pyramid->finest)
        return true;
    Octave *octave = &pyramid->octaves[i];
    const Plane *luma = i < 2 ? &frame->y : &pyramid->colour[i - 2][0];
    return octave_load(octave, kernels, luma, colour, i == 0 ? 2 : 4) &&
           buffer_reserve(&pyramid->blended, (size_t)octave->stride * CHANNELS + KERNEL_LANES);
}

bool pyramid_load(Pyramid *pyramid, const Frame *frame, int first, int last)
{
    pyramid->frame = *frame;
    pyramid->finest = level_octave(first);
    for (int i = 0; i <= level_octave(last); i++) {
        if (!load_octave(pyramid, i))
            return false;
    }
    int near_four = clamp_int(1, level_octave(first), level_octave(last));
    pyramid->brightness = (Brightness){pyramid->colour[near_four][0], (float)(2 << near_four)};
    return true;
}

bool pyramid_extend(Pyramid *pyramid, int last)
{
    enum { MIN_CELLS = 2 };
    while (pyramid->coarsest < min_int(level_octave(last), MAX_OCTAVES - 1)) {
        const Plane *finer = &pyramid->colour[pyramid->coarsest][0];
        if (min_int(finer->width, finer->height) / 2 < MIN_CELLS)
            break;
        if (!load_octave(pyramid, pyramid->coarsest + 1))
            return false;
    }
    return true;
}

bool pyramid_has_level(const Pyramid *pyramid, int level)
{
    return level >= FINEST_LEVEL && level_octave(level) >= pyramid->finest &&
           level_octave(level) <= pyramid->coarsest;
}

bool pyramid_reduced(const Pyramid *pyramid, int halvings, Frame *reduced)
{
    if (halvings > pyramid->coarsest)
        return false;
    *reduced = pyramid->frame;
    if (halvings > 0) {
        reduced->y = pyramid->colour[halvings - 1][0];
        reduced->y.width &= ~1;
        reduced->y.height &= ~1;
        reduced->u = pyramid->colour[halvings][1];
        reduced->v = pyramid->colour[halvings][2];
    }
    return true;
}

const Brightness *pyramid_brightness(const Pyramid *pyramid)
{
    return &pyramid->brightness;
}

static ChannelGain gain_through(float gain, float from, float to)
{
    return (ChannelGain){(int16_t)lroundf(gain * GAIN_ONE), (int16_t)lroundf(to - gain * from)};
}

/* Colour is brought to full range; gradients follow the power law. */
static void choose_gains(ChannelGain gains[CHANNELS], const Window *window, bool full_range,
                         float ratio)
{
    gains[0] = full_range ? gain_through(1, 0, 0) : gain_through(255.0F / 219, 16, 0);
    gains[1] = gains[2] = gain_through(CHROMA_GAIN * (full_range ? 1 : 255.0F / 224), 128, 128);
    for (int c = 0; c < GRADIENT_CHANNELS; c++)
        gains[COLOUR_CHANNELS + c] = gain_through(powf(ratio, window->exponents[c]), 0, 0);
}

/* The two cells of an octave that a level's cell lies between. */
typedef struct {
    int before, after;
    int weight; /* of the one after */
} CellPair;

/* A row or column of cells, in fixed point in the octave's cells. */
typedef struct {
    int64_t start, step;
} CellAxis;

static CellPair locate(CellAxis axis, int index, int size)
{
    const int64_t one = POSITION_ONE;
    int64_t centre = axis.start + axis.step * index + (axis.step - one) / 2 + OCTAVE_BORDER * one;
    int64_t position = centre < 0 ? 0 : (centre * WEIGHT_ONE + one / 2) / one;
    int before = (int)(position / WEIGHT_ONE);
    return (CellPair){min_int(before, size - 1), min_int(before + 1, size - 1),
                      (int)(position % WEIGHT_ONE)};
}

typedef struct {
    int first, count; /* the octave's columns that are used; taps count from the first */
    int32_t starts[RENDER_MAX_WIDTH / TAP_GROUP];
    uint8_t offsets[RENDER_MAX_WIDTH][2];
    int8_t weights[RENDER_MAX_WIDTH][2];
} Columns;

/* A step below 2 keeps the inputs of each tap group within 16 cells. */
static void plan_columns(Columns *columns, CellAxis axis, int width, int size)
{
    *columns = (Columns){.first = locate(axis, 0, size).before};
    for (int x = 0, start = 0; x < width; x++) {
        CellPair pair = locate(axis, x, size);
        if (x % TAP_GROUP == 0) {
            start = pair.before;
            columns->starts[x / TAP_GROUP] = start - columns->first;
        }
        columns->offsets[x][0] = (uint8_t)(pair.before - start);
        columns->offsets[x][1] = (uint8_t)(pair.after - start);
        columns->weights[x][0] = (int8_t)(WEIGHT_ONE - pair.weight);
        columns->weights[x][1] = (int8_t)pair.weight;
        columns->count = pair.after + 1 - columns->first;
    }
}

/* A narrow tile takes a little from each of many long rows, which the processor does not foresee.
 */
static void prefetch_row(const Octave *octave, int y, const Columns *columns)
{
    const uint8_t *row = octave_row(octave, min_int(y, octave->height - 1)) + columns->first;
    for (int c = 0; c < CHANNELS; c++, row += octave->stride) {
        for (int x = 0; x < columns->count + KERNEL_LANES - 1; x += KERNEL_LANES)
            __builtin_prefetch(row + x);
    }
}

static void render(Pyramid *pyramid, const Window *window, Octave *octave, CellAxis across,
                   CellAxis down, const ChannelTile *tile)
{
    float ratio = (float)across.step / POSITION_ONE;
    ChannelGain gains[CHANNELS];
    choose_gains(gains, window, pyramid->frame.full_range, ratio);
    Columns columns;
    plan_columns(&columns, across, tile->width, octave->width);
    Taps taps = {columns.starts, (const uint8_t *)columns.offsets, (const int8_t *)columns.weights};
    octave_need(octave, (Cells){columns.first, locate(down, 0, octave->height).before,
                                columns.first + columns.count,
                                locate(down, tile->height - 1, octave->height).after + 1});
    bool uncached = octave->stride * CHANNELS * octave->height > CACHE_BYTES;

    for (int y = 0; y < tile->height; y++) {
        CellPair rows = locate(down, y, octave->height);
        if (uncached)
            prefetch_row(octave, rows.after + PREFETCH_ROWS, &columns);
        const uint8_t *row = octave_row(octave, rows.before) + columns.first;
        if (rows.weight > 0) {
            pyramid->kernels->blend(pyramid->blended.data, row,
                                    octave_row(octave, rows.after) + columns.first, octave->stride,
                                    rows.weight, columns.count);
            row = pyramid->blended.data;
        }
        pyramid->kernels->resample(tile->cells + y * tile->row_stride, tile->channel_stride, row,
                                   octave->stride, &taps, gains, tile->width);
    }
}

static int64_t to_octave(float pixels, int index)
{
    return llroundf(pixels / (float)(2 << index) * POSITION_ONE);
}

void pyramid_render(Pyramid *pyramid, const Window *window, WindowPos corner,
                    const ChannelTile *tile)
{
    int index = level_octave(corner.level);
    int64_t step = to_octave(level_cell_size(corner.level), index);
    render(pyramid, window, &pyramid->octaves[index], (CellAxis){corner.x * step, step},
           (CellAxis){corner.y * step, step}, tile);
}

void pyramid_render_grid(Pyramid *pyramid, const Window *window, CellGrid grid,
                         const ChannelTile *tile)
{
    int index = level_octave(level_nearest(grid.cell));
    int64_t step = to_octave(grid.cell, index);
    render(pyramid, window, &pyramid->octaves[index], (CellAxis){to_octave(grid.x, index), step},
           (CellAxis){to_octave(grid.y, index), step}, tile);
}

static ChannelTile window_tile(Pyramid *pyramid, const Window *window)
{
    ptrdiff_t stride = round_up(window->width, KERNEL_LANES);
    return (ChannelTile){pyramid->window_cells, window->width, window->height, stride,
                         stride * CHANNELS};
}

void pyramid_cut(Pyramid *pyramid, const Window *window, WindowPos place, uint8_t *sample)
{
    ChannelTile tile = window_tile(pyramid, window);
    pyramid_render(pyramid, window, place, &tile);
    tile_cut(&tile, window, tile.cells, sample);
}

void pyramid_cut_grid(Pyramid *pyramid, const Window *window, CellGrid grid, uint8_t *sample)
{
    ChannelTile tile = window_tile(pyramid, window);
    pyramid_render_grid(pyramid, window, grid, &tile);
    tile_cut(&tile, window, tile.cells, sample);
}

static inline void copy_lines(uint8_t *to, const uint8_t *from, const ChannelTile *tile, int height,
                              size_t width)
{
    ptrdiff_t row_stride = tile->row_stride, channel_stride = tile->channel_stride;
    for (int y = 0; y < height; y++, from += row_stride) {
        for (int c = 0; c < CHANNELS; c++, to += width)
            memcpy(to, from + c * channel_stride, width);
    }
}

void tile_cut(const ChannelTile *tile, const Window *window, const uint8_t *from, uint8_t *sample)
{
    /* At a constant width a line is one instruction rather than a call. People have this one. */
    enum { USUAL_WIDTH = 16 };
    if (window->width == USUAL_WIDTH)
        copy_lines(sample, from, tile, window->height, USUAL_WIDTH);
    else
        copy_lines(sample, from, tile, window->height, (size_t)window->width);
}
