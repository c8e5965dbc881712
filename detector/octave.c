/* Each stage needs three rows of the one before, so rows stream through small rings that stay in
 * the first-level cache: luma -> gradient -> raw channels -> blurred channels. */
#include "detector/octave.h"

#include <string.h>

#include "detector/numbers.h"

enum {
    RING = 3,
    LUMA_ROWS = 4 + 2,             /* the largest cell, and a row above and below */
    RAW_BORDER = OCTAVE_BORDER + 1 /* the blur consumes a cell */
};

typedef struct {
    const Kernels *kernels;
    const Plane *luma, *colour;
    int cell, width, height; /* of the picture, in cells */
    ptrdiff_t stride, luma_stride;
    uint8_t *luma_rows;
    uint16_t *gradients;
    uint8_t *raw;
} Stream;

/* Pixel row y, with one more pixel at each end. Cells of four pixels can afford to be blurred
 * first; cells of two would lose the little detail that they have. */
static void prepare_luma(const Stream *stream, uint8_t *out, int y)
{
    const Plane *luma = stream->luma;
    const uint8_t *rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = plane_row(luma, clamp_int(y + i - 1, 0, luma->height - 1));

    if (stream->cell == 2) {
        memcpy(out + 1, rows[1], (size_t)luma->width);
    } else {
        stream->kernels->blur(out + 2, rows, luma->width - 2);
        out[1] = out[2];
        out[luma->width] = out[luma->width - 1];
    }
    out[0] = out[1];
    out[luma->width + 1] = out[luma->width];
}

static uint16_t *gradient_row(const Stream *stream, int y)
{
    int slot = clamp_int(y, 0, stream->height - 1) % RING;
    return stream->gradients + slot * stream->stride * GRADIENT_CHANNELS + 1;
}

/* Rows come in order, so the last two luma rows of one are the first two of the next. */
static void compute_gradient_row(const Stream *stream, int y)
{
    int kept = y > 0 ? 2 : 0;
    memcpy(stream->luma_rows, stream->luma_rows + stream->cell * stream->luma_stride,
           (size_t)(kept * stream->luma_stride));
    for (int i = kept; i < stream->cell + 2; i++)
        prepare_luma(stream, stream->luma_rows + i * stream->luma_stride, y * stream->cell + i - 1);

    uint16_t *out = gradient_row(stream, y);
    stream->kernels->gradient(out, stream->stride, stream->luma_rows + stream->luma_stride + 1,
                              stream->luma_stride, stream->cell, stream->width);
    out[-1] = out[0];
    out[stream->width] = out[stream->width - 1];
}

static uint8_t *raw_row(const Stream *stream, int y)
{
    return stream->raw + (y + RAW_BORDER) % RING * stream->stride * CHANNELS;
}

/* Rows come in order, from -RAW_BORDER. */
static void compute_raw_row(const Stream *stream, int y)
{
    uint8_t *out = raw_row(stream, y);
    for (int c = 0; c < COLOUR_CHANNELS; c++, out += stream->stride) {
        const uint8_t *in = plane_row(&stream->colour[c], clamp_int(y, 0, stream->height - 1));
        memset(out, in[0], RAW_BORDER);
        memcpy(out + RAW_BORDER, in, (size_t)stream->width);
        memset(out + RAW_BORDER + stream->width, in[stream->width - 1], RAW_BORDER);
    }

    if (y + 1 >= 0 && y + 1 < stream->height)
        compute_gradient_row(stream, y + 1);
    if (y < 0 || y >= stream->height) {
        memset(out, 0, (size_t)(stream->stride * GRADIENT_CHANNELS));
        return;
    }
    const uint16_t *rows[3] = {gradient_row(stream, y - 1), gradient_row(stream, y),
                               gradient_row(stream, y + 1)};
    stream->kernels->normalise(out + RAW_BORDER, rows, stream->stride, stream->width);
    for (int c = 0; c < GRADIENT_CHANNELS; c++, out += stream->stride) {
        memset(out, 0, RAW_BORDER);
        memset(out + RAW_BORDER + stream->width, 0, RAW_BORDER);
    }
}

static bool allocate_rings(Stream *stream, Buffer *scratch)
{
    size_t gradient_size = sizeof(uint16_t) * RING * GRADIENT_CHANNELS * (size_t)stream->stride;
    size_t raw_size = (size_t)stream->stride * RING * CHANNELS;
    if (!buffer_reserve(scratch,
                        gradient_size + raw_size + (size_t)stream->luma_stride * LUMA_ROWS))
        return false;

    stream->gradients = scratch->data;
    stream->raw = (uint8_t *)scratch->data + gradient_size;
    stream->luma_rows = stream->raw + raw_size;
    return true;
}

bool octave_compute(Octave *octave, const Kernels *kernels, const Plane *luma,
                    const Plane colour[COLOUR_CHANNELS], int cell, Buffer *scratch)
{
    Stream stream = {.kernels = kernels,
                     .luma = luma,
                     .colour = colour,
                     .cell = cell,
                     .width = luma->width / cell,
                     .height = luma->height / cell};
    stream.stride = round_up(stream.width, KERNEL_LANES) + KERNEL_LANES;
    stream.luma_stride = stream.stride * cell;

    octave->width = stream.width + 2 * OCTAVE_BORDER;
    octave->height = stream.height + 2 * OCTAVE_BORDER;
    octave->stride = stream.stride;
    size_t row_size = (size_t)stream.stride * CHANNELS;
    if (!allocate_rings(&stream, scratch) ||
        !buffer_reserve(&octave->cells, row_size * (size_t)octave->height + KERNEL_LANES))
        return false;

    compute_raw_row(&stream, -RAW_BORDER);
    compute_raw_row(&stream, -OCTAVE_BORDER);
    for (int y = -OCTAVE_BORDER; y < stream.height + OCTAVE_BORDER; y++) {
        compute_raw_row(&stream, y + 1);
        uint8_t *out = octave_row(octave, y + OCTAVE_BORDER);
        for (ptrdiff_t at = 0; at < (ptrdiff_t)row_size; at += stream.stride) {
            const uint8_t *rows[3] = {raw_row(&stream, y - 1) + at, raw_row(&stream, y) + at,
                                      raw_row(&stream, y + 1) + at};
            kernels->blur(out + at, rows, max_int(octave->width, KERNEL_LANES));
        }
    }
    return true;
}
