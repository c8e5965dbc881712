/* Scratch memory that only grows, so that work of a steady size allocates nothing.
 * A zeroed Buffer is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *data; /* aligned to a cache line */
    size_t size;
} Buffer;

/* Makes room for `size` bytes and keeps the contents; new bytes are zero. May move the data.
 * False when out of memory. */
bool buffer_reserve(Buffer *buffer, size_t size);

void buffer_release(Buffer *buffer);
