#include "media/image/image.h"

#include <stdlib.h>
#include <string.h>

struct Image {
    Frame frame;
    uint8_t samples[]; /* the three planes */
};

/* Weights of red, green and blue in JPEG's YCbCr, in units of 2^-WEIGHT_BITS. */
typedef struct {
    int red, green, blue;
} Weights;

enum { WEIGHT_BITS = 16, NEUTRAL_CHROMA = 128 };

static const Weights LUMA = {19595, 38470, 7471};
static const Weights BLUENESS = {-11059, -21709, 32768};
static const Weights REDNESS = {32768, -27439, -5329};

static int weigh(Weights weights, int red, int green, int blue)
{
    return weights.red * red + weights.green * green + weights.blue * blue;
}

static void convert_luma_row(const uint8_t *rgb, int step, int width, uint8_t *luma)
{
    const int half = 1 << (WEIGHT_BITS - 1);
    for (int x = 0; x < width; x++, rgb += step)
        luma[x] = (uint8_t)((weigh(LUMA, rgb[0], rgb[1], rgb[2]) + half) >> WEIGHT_BITS);
}

/* From the sums of four pixels. Rounds a half down, or pure blue and red would reach 256. */
static uint8_t chroma(Weights weights, const int sums[3])
{
    const int bits = WEIGHT_BITS + 2;
    const int offset = (NEUTRAL_CHROMA << bits) + (1 << (bits - 1)) - 1;
    return (uint8_t)((weigh(weights, sums[0], sums[1], sums[2]) + offset) >> bits);
}

static void convert_chroma_row(const uint8_t *upper, const uint8_t *lower, int step, int width,
                               uint8_t *u, uint8_t *v)
{
    for (int x = 0; x < width; x += 2) {
        int left = x * step;
        int right = MIN(x + 1, width - 1) * step;
        int sums[3];
        for (int c = 0; c < 3; c++)
            sums[c] = upper[left + c] + upper[right + c] + lower[left + c] + lower[right + c];
        u[x / 2] = chroma(BLUENESS, sums);
        v[x / 2] = chroma(REDNESS, sums);
    }
}

size_t picture_bytes(int width, int height)
{
    return (size_t)width * height + 2 * (size_t)((width + 1) / 2) * ((height + 1) / 2);
}

/* With its samples unset. NULL when out of memory. */
static Image *picture_new(int width, int height, bool full_range)
{
    Image *picture = malloc(sizeof *picture + picture_bytes(width, height));
    if (!picture)
        return NULL;
    int half_width = (width + 1) / 2;
    int half_height = (height + 1) / 2;
    const uint8_t *u = picture->samples + (size_t)width * height;
    const uint8_t *v = u + (size_t)half_width * half_height;
    picture->frame = (Frame){
        .y = {picture->samples, width, width, height},
        .u = {u, half_width, half_width, half_height},
        .v = {v, half_width, half_width, half_height},
        .full_range = full_range,
    };
    return picture;
}

Image *image_from_rgb(const Plane *rgb, int step)
{
    int width = rgb->width;
    int height = rgb->height;
    Image *picture = picture_new(width, height, true);
    if (!picture)
        return NULL;

    uint8_t *luma = picture->samples;
    uint8_t *u = (uint8_t *)picture->frame.u.data;
    uint8_t *v = (uint8_t *)picture->frame.v.data;
    int half_width = picture->frame.u.width;
    for (int y = 0; y < height; y++, luma += width)
        convert_luma_row(plane_row(rgb, y), step, width, luma);
    for (int y = 0; y < height; y += 2, u += half_width, v += half_width)
        convert_chroma_row(plane_row(rgb, y), plane_row(rgb, MIN(y + 1, height - 1)), step, width,
                           u, v);
    return picture;
}

static void copy_plane(const Plane *to, const Plane *from)
{
    for (int y = 0; y < to->height; y++)
        memcpy((uint8_t *)plane_row(to, y), plane_row(from, y), (size_t)to->width);
}

Image *image_copy(const Frame *frame, Error *error)
{
    Image *picture = picture_new(frame->y.width, frame->y.height, frame->full_range);
    if (!picture) {
        error_no_memory(error);
        return NULL;
    }
    copy_plane(&picture->frame.y, &frame->y);
    copy_plane(&picture->frame.u, &frame->u);
    copy_plane(&picture->frame.v, &frame->v);
    return picture;
}

const Frame *image_frame(const Image *picture)
{
    return &picture->frame;
}

void image_free(Image *picture)
{
    free(picture);
}
