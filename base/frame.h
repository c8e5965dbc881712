/* A borrowed view of one picture, as decoders deliver it: 8-bit planar YUV 4:2:0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
