#include "detector/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

bool buffer_reserve(Buffer *buffer, size_t size)
{
    if (size <= buffer->size)
        return true;

    size_t half_again = buffer->size + buffer->size / 2;
    size = ((size > half_again ? size : half_again) / CACHE_LINE + 1) * CACHE_LINE;
    char *data = aligned_alloc(CACHE_LINE, size);
    if (!data)
        return false;

    if (buffer->data)
        memcpy(data, buffer->data, buffer->size);
    memset(data + buffer->size, 0, size - buffer->size);
    free(buffer->data);
    *buffer = (Buffer){data, size};
    return true;
}

void buffer_release(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
