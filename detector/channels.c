/* Each stage needs three rows of the one before, so rows stream through small rings that stay in
 * the first-level cache: luma -> gradient -> raw channels -> blurred channels. */
#include "detector/channels.h"

#include <string.h>

#include "base/numbers.h"
#include "base/profile.h"

enum {
    RING = 3,
    LUMA_ROWS = 4 + 2,              /* the largest cell, and a row above and below */
    RAW_BORDER = OCTAVE_BORDER + 1, /* the blur consumes a cell */
};

/* Cells are computed in pieces of a band's rows and a strip's columns. */
enum {
    BAND = 8,   /* starting the rings afresh costs about four rows */
    MARGIN = 3, /* the columns on each side that a cell depends on */
    STRIP = KERNEL_LANES - 2 * MARGIN,
};

typedef struct {
    const Kernels *kernels;
    Plane luma, colour[COLOUR_CHANNELS];
    int cell, width, height; /* of those, in cells */
    ptrdiff_t stride, luma_stride;
    uint8_t *luma_rows;
    uint16_t *gradients;
    uint8_t *raw;
    int next_gradient; /* the row that continues the luma rows; below zero before the first */
} RowStream;

/* Pixel row y, with one more pixel at each end. Cells of four pixels can afford to be blurred
 * first; cells of two would lose the little detail that they have. */
static void prepare_luma(const RowStream *stream, uint8_t *out, int y)
{
    const Plane *luma = &stream->luma;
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

static uint16_t *gradient_row(const RowStream *stream, int y)
{
    int slot = clamp_int(y, 0, stream->height - 1) % RING;
    return stream->gradients + slot * stream->stride * GRADIENT_CHANNELS + 1;
}

/* Rows come in order, so the last two luma rows of one are the first two of the next. */
static void compute_gradient_row(RowStream *stream, int y)
{
    if (y < 0 || y >= stream->height)
        return;
    int kept = y == stream->next_gradient ? 2 : 0;
    stream->next_gradient = y + 1;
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

static uint8_t *raw_row(const RowStream *stream, int y)
{
    return stream->raw + (y + RAW_BORDER) % RING * stream->stride * CHANNELS;
}

/* Rows come in order, after the gradient of this one and the one before. */
static void compute_raw_row(RowStream *stream, int y)
{
    uint8_t *out = raw_row(stream, y);
    for (int c = 0; c < COLOUR_CHANNELS; c++, out += stream->stride) {
        const uint8_t *in = plane_row(&stream->colour[c], clamp_int(y, 0, stream->height - 1));
        memset(out, in[0], RAW_BORDER);
        memcpy(out + RAW_BORDER, in, (size_t)stream->width);
        memset(out + RAW_BORDER + stream->width, in[stream->width - 1], RAW_BORDER);
    }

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

/* The sizes of the rings, for a stride of one. */
enum {
    GRADIENT_BYTES = sizeof(uint16_t) * RING * GRADIENT_CHANNELS,
    RAW_BYTES = RING * CHANNELS,
    LUMA_BYTES = 4 * LUMA_ROWS,
};

/* Takes the picture's cells from `left` up to `right` for the whole of it. */
static RowStream start_stream(const Octave *octave, int left, int right)
{
    uint8_t *raw = (uint8_t *)octave->rings.data + octave->stride * GRADIENT_BYTES;
    RowStream stream = {.kernels = octave->kernels,
                        .luma = octave->luma,
                        .cell = octave->cell,
                        .height = octave->height - 2 * OCTAVE_BORDER,
                        .stride = octave->stride,
                        .luma_stride = octave->stride * octave->cell,
                        .gradients = octave->rings.data,
                        .raw = raw,
                        .luma_rows = raw + octave->stride * RAW_BYTES,
                        .next_gradient = -1};
    stream.luma.data += (ptrdiff_t)left * stream.cell;
    stream.luma.width = min_int(right * stream.cell, stream.luma.width) - left * stream.cell;
    stream.width = stream.luma.width / stream.cell;
    for (int c = 0; c < COLOUR_CHANNELS; c++) {
        stream.colour[c] = octave->colour[c];
        stream.colour[c].data += left;
    }
    return stream;
}

static void compute_cells(const Octave *octave, Cells cells)
{
    Stage caller = stage_enter(STAGE_CHANNELS);
    int left = max_int(cells.left - OCTAVE_BORDER - MARGIN, 0);
    RowStream stream = start_stream(octave, left, cells.right - OCTAVE_BORDER + MARGIN);
    /* A narrow octave's slack keeps it from the plain kernel. */
    int count = octave->width < KERNEL_LANES ? KERNEL_LANES : cells.right - cells.left;
    int y = cells.top - OCTAVE_BORDER;
    compute_gradient_row(&stream, y - 2);
    compute_gradient_row(&stream, y - 1);
    compute_raw_row(&stream, y - 1);
    compute_raw_row(&stream, y);
    for (; y < cells.bottom - OCTAVE_BORDER; y++) {
        compute_raw_row(&stream, y + 1);
        uint8_t *out = octave_row(octave, y + OCTAVE_BORDER) + cells.left;
        const uint8_t *rows[3];
        for (int i = 0; i < 3; i++)
            rows[i] = raw_row(&stream, y + i - 1) + cells.left - left;
        for (ptrdiff_t at = 0; at < stream.stride * CHANNELS; at += stream.stride)
            octave->kernels->blur(
                out + at, (const uint8_t *[]){rows[0] + at, rows[1] + at, rows[2] + at}, count);
    }
    stage_enter(caller);
}

bool octave_load(Octave *octave, const Kernels *kernels, const Plane *luma,
                 const Plane colour[COLOUR_CHANNELS], int cell)
{
    octave->kernels = kernels;
    octave->luma = *luma;
    memcpy(octave->colour, colour, sizeof octave->colour);
    octave->cell = cell;
    octave->width = luma->width / cell + 2 * OCTAVE_BORDER;
    octave->height = luma->height / cell + 2 * OCTAVE_BORDER;
    octave->stride = round_up(luma->width / cell, KERNEL_LANES) + KERNEL_LANES;
    octave->strips = max_int(octave->width / STRIP, 1);

    size_t stride = (size_t)octave->stride, height = (size_t)octave->height;
    size_t pieces = (height / BAND + 1) * (size_t)octave->strips;
    if (!buffer_reserve(&octave->rings, stride * (GRADIENT_BYTES + RAW_BYTES + LUMA_BYTES)) ||
        !buffer_reserve(&octave->cells, stride * CHANNELS * height + KERNEL_LANES) ||
        !buffer_reserve(&octave->computed, pieces))
        return false;
    memset(octave->computed.data, false, pieces);
    return true;
}

void octave_clear(Octave *octave)
{
    buffer_release(&octave->computed);
    buffer_release(&octave->cells);
    buffer_release(&octave->rings);
}

static bool *band_flags(const Octave *octave, int band)
{
    return (bool *)octave->computed.data + (ptrdiff_t)band * octave->strips;
}

/* Narrows one band of the pieces to the strips from its first to its last that are missing. */
static Cells missing_in(const Octave *octave, Cells pieces, int band)
{
    const bool *computed = band_flags(octave, band);
    while (pieces.left < pieces.right && computed[pieces.left])
        pieces.left++;
    while (pieces.left < pieces.right && computed[pieces.right - 1])
        pieces.right--;
    return (Cells){pieces.left, band, pieces.right, band + 1};
}

static void compute_pieces(Octave *octave, Cells pieces)
{
    for (int band = pieces.top; band < pieces.bottom; band++)
        memset(band_flags(octave, band) + pieces.left, true, (size_t)(pieces.right - pieces.left));
    int right = pieces.right == octave->strips ? octave->width : pieces.right * STRIP;
    compute_cells(octave, (Cells){pieces.left * STRIP, pieces.top * BAND, right,
                                  min_int(pieces.bottom * BAND, octave->height)});
}

void octave_need(Octave *octave, Cells cells)
{
    int last = octave->strips - 1;
    Cells pieces = {min_int(cells.left / STRIP, last), cells.top / BAND,
                    min_int((cells.right - 1) / STRIP, last) + 1, (cells.bottom - 1) / BAND + 1};
    for (Cells run = {.bottom = pieces.top}; run.bottom < pieces.bottom;) {
        run = missing_in(octave, pieces, run.bottom);
        if (run.left == run.right)
            continue;
        for (; run.bottom < pieces.bottom; run.bottom++) {
            Cells next = missing_in(octave, pieces, run.bottom);
            if (next.left != run.left || next.right != run.right)
                break;
        }
        compute_pieces(octave, run);
    }
}
