#include "media/image/resize.h"

#include <glib.h>

#include "detector/kernels/kernels.h"

int resize_side(int pixels, int halvings)
{
    return (pixels >> halvings) & ~1;
}

/* Writes at `*end`, and moves that on. */
static Plane halve(const Kernels *kernels, const Plane *in, int width, int height, uint8_t **end)
{
    Plane out = {*end, width, width, height};
    for (int y = 0; y < height; y++, *end += width)
        kernels->halve(*end, plane_row(in, 2 * y), plane_row(in, 2 * y + 1), width);
    return out;
}

bool resize_down(const Frame *frame, int halvings, Buffer *memory, Frame *reduced)
{
    /* All the halves together take a third of the frame's one and a half bytes a pixel. */
    if (halvings > 0 && !buffer_reserve(memory, (size_t)frame->y.width * frame->y.height / 2))
        return false;

    *reduced = *frame;
    reduced->y.width = resize_side(frame->y.width, 0);
    reduced->y.height = resize_side(frame->y.height, 0);
    reduced->u.width = reduced->v.width = reduced->y.width / 2;
    reduced->u.height = reduced->v.height = reduced->y.height / 2;

    const Kernels *kernels = kernels_select();
    uint8_t *end = memory->data;
    for (int i = 0; i < halvings; i++) {
        int width = resize_side(reduced->y.width, 1), height = resize_side(reduced->y.height, 1);
        reduced->y = halve(kernels, &reduced->y, width, height, &end);
        reduced->u = halve(kernels, &reduced->u, width / 2, height / 2, &end);
        reduced->v = halve(kernels, &reduced->v, width / 2, height / 2, &end);
    }
    return true;
}

/* Writes at `*end`, and moves that on. The edge stands in for what rounding cut off. */
static Plane repeat(const Plane *in, int halvings, int width, int height, uint8_t **end)
{
    Plane out = {*end, width, width, height};
    for (int y = 0; y < height; y++, *end += width) {
        const uint8_t *row = plane_row(in, MIN(y >> halvings, in->height - 1));
        for (int x = 0; x < width; x++)
            (*end)[x] = row[MIN(x >> halvings, in->width - 1)];
    }
    return out;
}

void *resize_up(const Frame *reduced, int halvings, int width, int height, Frame *frame)
{
    uint8_t *pixels = g_try_malloc((size_t)width * height * 3 / 2), *end = pixels;
    if (!pixels)
        return NULL;
    frame->y = repeat(&reduced->y, halvings, width, height, &end);
    frame->u = repeat(&reduced->u, halvings, width / 2, height / 2, &end);
    frame->v = repeat(&reduced->v, halvings, width / 2, height / 2, &end);
    frame->full_range = reduced->full_range;
    return pixels;
}
