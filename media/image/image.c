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
} RgbWeights;

enum { WEIGHT_BITS = 16, NEUTRAL_CHROMA = 128 };

static const RgbWeights LUMA = {19595, 38470, 7471};
static const RgbWeights CHROMA_BLUE = {-11059, -21709, 32768};
static const RgbWeights CHROMA_RED = {32768, -27439, -5329};

static int weigh(RgbWeights weights, int red, int green, int blue)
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
static uint8_t chroma(RgbWeights weights, const int sums[3])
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
        u[x / 2] = chroma(CHROMA_BLUE, sums);
        v[x / 2] = chroma(CHROMA_RED, sums);
    }
}

size_t image_bytes(int width, int height)
{
    return (size_t)width * height + 2 * (size_t)((width + 1) / 2) * ((height + 1) / 2);
}

/* With its samples unset. NULL when out of memory. */
static Image *image_new(int width, int height, bool full_range)
{
    Image *image = malloc(sizeof *image + image_bytes(width, height));
    if (!image)
        return NULL;
    int half_width = (width + 1) / 2;
    int half_height = (height + 1) / 2;
    const uint8_t *u = image->samples + (size_t)width * height;
    const uint8_t *v = u + (size_t)half_width * half_height;
    image->frame = (Frame){
        .y = {image->samples, width, width, height},
        .u = {u, half_width, half_width, half_height},
        .v = {v, half_width, half_width, half_height},
        .full_range = full_range,
    };
    return image;
}

Image *image_from_rgb(const Plane *rgb, int step)
{
    int width = rgb->width;
    int height = rgb->height;
    Image *image = image_new(width, height, true);
    if (!image)
        return NULL;

    uint8_t *luma = image->samples;
    uint8_t *u = (uint8_t *)image->frame.u.data;
    uint8_t *v = (uint8_t *)image->frame.v.data;
    int half_width = image->frame.u.width;
    for (int y = 0; y < height; y++, luma += width)
        convert_luma_row(plane_row(rgb, y), step, width, luma);
    for (int y = 0; y < height; y += 2, u += half_width, v += half_width)
        convert_chroma_row(plane_row(rgb, y), plane_row(rgb, MIN(y + 1, height - 1)), step, width,
                           u, v);
    return image;
}

static void copy_plane(const Plane *to, const Plane *from)
{
    for (int y = 0; y < to->height; y++)
        memcpy((uint8_t *)plane_row(to, y), plane_row(from, y), (size_t)to->width);
}

Image *image_copy(const Frame *frame, Error *error)
{
    Image *image = image_new(frame->y.width, frame->y.height, frame->full_range);
    if (!image) {
        error_no_memory(error);
        return NULL;
    }
    copy_plane(&image->frame.y, &frame->y);
    copy_plane(&image->frame.u, &frame->u);
    copy_plane(&image->frame.v, &frame->v);
    image->frame.pixel_aspect = frame->pixel_aspect;
    return image;
}

const Frame *image_frame(const Image *image)
{
    return &image->frame;
}

void image_free(Image *image)
{
    free(image);
}
