#include "detector/window.h"

#include <string.h>

uint8_t *samples_extend(Samples *samples, int count)
{
    /* The spare byte gives an empty list an address too. */
    size_t size = (size_t)(samples->count + count) * (size_t)samples->size + 1;
    if (!buffer_reserve(&samples->memory, size))
        return NULL;
    samples->count += count;
    return samples_at(samples, samples->count - count);
}

bool samples_append(Samples *samples, const uint8_t *sample)
{
    uint8_t *slot = samples_extend(samples, 1);
    if (slot)
        memcpy(slot, sample, (size_t)samples->size);
    return slot != NULL;
}

void samples_release(Samples *samples)
{
    buffer_release(&samples->memory);
    samples->count = 0;
}
