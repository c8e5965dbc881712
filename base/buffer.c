#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* A scan reads large buffers in columns, which on small pages misses the TLB at nearly every row.
 * Only whole huge pages are asked for, so that none is mostly empty. */
static char *allocate(size_t size)
{
    void *data;
    if (posix_memalign(&data, size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, size) != 0)
        return NULL;
    if (size >= HUGE_PAGE)
        madvise(data, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return data;
}

bool buffer_reserve(Buffer *buffer, size_t size)
{
    if (size <= buffer->size)
        return true;

    size_t half_again = buffer->size + buffer->size / 2;
    size = ((size > half_again ? size : half_again) / CACHE_LINE + 1) * CACHE_LINE;
    char *data = allocate(size);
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
