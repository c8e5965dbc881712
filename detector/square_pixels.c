#include "detector/square_pixels.h"

#include "base/numbers.h"

static const float NEAR_ENOUGH = 1.15F;

/* Linear interpolation, in fixed point. */
static Plane stretch(const Plane *from, uint8_t *to, int width)
{
    enum { BITS = 15, ONE = 1 << BITS };
    int step = from->width * ONE / width, last = from->width - 1;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *in = plane_row(from, y);
        uint8_t *out = to + (ptrdiff_t)y * width;
        for (int x = 0, at = (step - ONE) / 2; x < width; x++, at += step) {
            int left = max_int(at, 0) >> BITS, weight = max_int(at, 0) & (ONE - 1);
            int difference = in[min_int(left + 1, last)] - in[left];
            out[x] = (uint8_t)((in[left] * ONE + difference * weight + ONE / 2) >> BITS);
        }
    }
    return (Plane){to, width, width, from->height};
}

bool frame_square_pixels(const Frame *frame, Buffer *memory, Frame *square)
{
    float aspect = frame->pixel_aspect;
    *square = *frame;
    if (aspect <= 0 || fmaxf(aspect, 1 / aspect) < NEAR_ENOUGH)
        return true;

    int half = (int)clamp_float((float)frame->y.width * aspect, 2, FRAME_MAX_SIDE) / 2;
    size_t luma = 2 * (size_t)half * (size_t)frame->y.height;
    size_t chroma = (size_t)half * (size_t)frame->u.height;
    if (!buffer_reserve(memory, luma + 2 * chroma))
        return false;
    uint8_t *pixels = memory->data;
    square->y = stretch(&frame->y, pixels, 2 * half);
    square->u = stretch(&frame->u, pixels + luma, half);
    square->v = stretch(&frame->v, pixels + luma + chroma, half);
    square->pixel_aspect = 1;
    return true;
}
