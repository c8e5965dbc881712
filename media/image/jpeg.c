#include "media/image/jpeg.h"

#include <turbojpeg.h>

#include "media/image/resize.h"

enum { QUALITY = 75, MIN_THUMBNAIL = 160, MAX_THUMBNAIL = 480 };

/* The side of a thumbnail, in longer sides of its box. */
static const float THUMBNAIL_MARGIN = 1.4F;

/* The samples as they are, whatever their range. The sides must be even. */
static GBytes *frame_to_raw_jpeg(const Frame *frame)
{
    const uint8_t *planes[] = {frame->y.data, frame->u.data, frame->v.data};
    int strides[] = {(int)frame->y.stride, (int)frame->u.stride, (int)frame->v.stride};
    uint8_t *jpeg = NULL;
    unsigned long size = 0;
    tjhandle encoder = tjInitCompress();
    if (!encoder)
        return NULL;
    bool encoded =
        tjCompressFromYUVPlanes(encoder, planes, frame->y.width, strides, frame->y.height,
                                TJSAMP_420, &jpeg, &size, QUALITY, 0) == 0;
    GBytes *bytes = encoded ? g_bytes_new(jpeg, size) : NULL;
    tjFree(jpeg);
    tjDestroy(encoder);
    return bytes;
}

/* Stretches `span` levels from `low` over all 256. Writes at `*end`, and moves that on. */
static Plane stretch(const Plane *in, int low, int span, uint8_t **end)
{
    uint8_t levels[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        levels[level] = (uint8_t)CLAMP(((level - low) * UINT8_MAX + span / 2) / span, 0, UINT8_MAX);
    Plane out = {*end, in->width, in->width, in->height};
    for (int y = 0; y < out.height; y++, *end += out.width) {
        const uint8_t *from = plane_row(in, y);
        uint8_t *to = *end;
        for (int x = 0; x < out.width; x++)
            to[x] = levels[from[x]];
    }
    return out;
}

static GBytes *encode_in_full_range(const Frame *frame)
{
    enum { VIDEO_LOW = 16, LUMA_SPAN = 219, CHROMA_SPAN = 224 };
    if (frame->full_range)
        return frame_to_raw_jpeg(frame);
    g_autofree uint8_t *pixels = g_try_malloc((size_t)frame->y.width * frame->y.height * 3 / 2);
    if (!pixels)
        return NULL;
    uint8_t *end = pixels;
    Frame full = {.full_range = true};
    full.y = stretch(&frame->y, VIDEO_LOW, LUMA_SPAN, &end);
    full.u = stretch(&frame->u, VIDEO_LOW, CHROMA_SPAN, &end);
    full.v = stretch(&frame->v, VIDEO_LOW, CHROMA_SPAN, &end);
    return frame_to_raw_jpeg(&full);
}

GBytes *frame_to_jpeg(const Frame *frame, int halvings)
{
    Buffer memory = {0};
    Frame reduced;
    GBytes *jpeg =
        resize_down(frame, halvings, &memory, &reduced) ? encode_in_full_range(&reduced) : NULL;
    buffer_release(&memory);
    return jpeg;
}

static Plane square_of(const Plane *plane, int left, int top, int side)
{
    return (Plane){plane_row(plane, top) + left, plane->stride, side, side};
}

/* The even start of a span about this centre that stays inside the whole. */
static int span_start(float centre, int span, int whole)
{
    return CLAMP((int)centre - span / 2, 0, whole - span) & ~1;
}

GBytes *frame_to_thumbnail(const Frame *frame, Box box)
{
    int wanted = MAX(MIN_THUMBNAIL, (int)(THUMBNAIL_MARGIN * MAX(box.w, box.h)));
    int side = MIN(wanted, MIN(frame->y.width, frame->y.height)) & ~1;
    int left = span_start(box.x + box.w / 2, side, frame->y.width);
    int top = span_start(box.y + box.h / 2, side, frame->y.height);
    Frame square = {
        square_of(&frame->y, left, top, side), square_of(&frame->u, left / 2, top / 2, side / 2),
        square_of(&frame->v, left / 2, top / 2, side / 2), .full_range = frame->full_range};
    int halvings = 0;
    while (side >> halvings > MAX_THUMBNAIL)
        halvings++;
    return frame_to_jpeg(&square, halvings);
}
