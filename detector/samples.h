/* A growing list of samples, all of one window. */
#pragma once

#include <stdint.h>

#include "detector/buffer.h"

/* An empty list is (Samples){.size = window_size(window)}. */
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
