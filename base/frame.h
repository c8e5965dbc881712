/* A borrowed view of one picture, as decoders deliver it: 8-bit planar YUV 4:2:0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/box.h"

/* Longer sides are refused. 8K video and 100-megapixel photographs fit. */
enum { FRAME_MAX_SIDE = 16384 };

typedef struct {
    const uint8_t *data;
    ptrdiff_t stride; /* bytes from one row to the next */
    int width, height;
} Plane;

typedef struct {
    Plane y, u, v;      /* u and v are half the size of y, rounded up */
    bool full_range;    /* luma spans 0..255, as in JPEG, rather than video's 16..235 */
    float pixel_aspect; /* a pixel's width over its height; 0 if nobody has said */
} Frame;

/* A picture's luma, with a pixel for each square cell. */
typedef struct {
    Plane plane;
    float cell; /* pixels */
} Brightness;

static inline const uint8_t *plane_row(const Plane *plane, int y)
{
    return plane->data + y * plane->stride;
}

static inline Box frame_box(const Frame *frame)
{
    return (Box){0, 0, (float)frame->y.width, (float)frame->y.height};
}

/* Recorders save bandwidth by keeping every other column (720N to 4K-N), and tag none of it. No
 * camera has these sizes with square pixels. */
static inline float frame_pixel_aspect(const Frame *frame)
{
    static const int HALF_WIDTH[][2] = {
        {640, 720},   {944, 1080},  {960, 1080},  {960, 1088},  {1024, 1536}, {1280, 1440},
        {1344, 1520}, {1280, 1944}, {1296, 1944}, {1440, 1620}, {1920, 2160},
    };
    if (frame->pixel_aspect > 0)
        return frame->pixel_aspect;
    for (size_t i = 0; i < sizeof HALF_WIDTH / sizeof *HALF_WIDTH; i++) {
        if (frame->y.width == HALF_WIDTH[i][0] && frame->y.height == HALF_WIDTH[i][1])
            return 2;
    }
    return 1;
}
