/* The detection window: a grid of cells around one object, with ten one-byte channels a cell
 * (Dollár, Appel, Belongie and Perona, "Fast Feature Pyramids for Object Detection", 2014).
 *
 * A window that has been cut out of a picture is a *sample*: window_size bytes, ordered by row,
 * then channel, then column. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
    COLOUR_CHANNELS = 3, /* Y, U, V */
    ORIENTATIONS = 6,
    GRADIENT_CHANNELS = 1 + ORIENTATIONS, /* magnitude first */
    CHANNELS = COLOUR_CHANNELS + GRADIENT_CHANNELS,
};

enum {
    WINDOW_MAX_SIDE = 64, /* cells */
    WINDOW_SIDE_STEP = 4, /* sides are multiples of this, so samples fill whole vectors */
    OBJECT_MIN_SIDE = 4,  /* cells */
};

typedef struct {
    int32_t width, height;             /* cells */
    float object_width, object_height; /* cells; the object is centred */
    /* The power law: shrinking a picture by r multiplies a gradient channel by r^exponent. */
    float exponents[GRADIENT_CHANNELS];
} Window;

/* What a sample shows. Indexes whatever is kept for each class. */
typedef enum { BACKGROUND, OBJECT, CLASSES } Class;

/* One cell of a sample, less another. `minus` may be NO_CELL, which counts as zero. */
typedef struct {
    uint16_t plus, minus;
} Feature;

enum { NO_CELL = UINT16_MAX };

typedef struct {
    int x, y, channel;
} Cell;

static inline int window_size(const Window *window)
{
    return window->height * CHANNELS * window->width;
}

static inline uint16_t window_index(const Window *window, Cell cell)
{
    return (uint16_t)((cell.y * CHANNELS + cell.channel) * window->width + cell.x);
}

static inline Cell window_cell(const Window *window, int index)
{
    int line = index / window->width;
    return (Cell){index % window->width, line / CHANNELS, line % CHANNELS};
}

static inline int feature_value(Feature feature, const uint8_t *sample)
{
    return sample[feature.plus] - (feature.minus == NO_CELL ? 0 : sample[feature.minus]);
}

/* A growing list of samples, all of one window. An empty list is (Samples){.size =
 * window_size(window)}. */
typedef struct {
    int size; /* bytes in each */
    int count;
    Buffer memory;
} Samples;

/* Adds `count` samples for the caller to fill, and returns the first. May move the others. NULL
 * when out of memory. */
uint8_t *samples_extend(Samples *samples, int count);

/* False when out of memory. */
bool samples_append(Samples *samples, const uint8_t *sample);

void samples_release(Samples *samples);

static inline uint8_t *samples_at(const Samples *samples, int index)
{
    return (uint8_t *)samples->memory.data + (ptrdiff_t)index * samples->size;
}
