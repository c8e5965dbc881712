/* The kernels' logic over the vector layer, compiled once for each instruction set. Each follows
 * its namesake in plain.c, which explains the mathematics. */
#pragma once

#include "base/numbers.h"
#include "detector/kernels/kernels.h"

#define VECTOR_KERNELS(name)                                                                       \
    {                                                                                              \
        name, VECTOR_BYTES, halve, blur, gradient, normalise, blend, resample, transpose, classify \
    }

/* Arrays of vectors stay in registers only if the loops over them are unrolled. */
#define UNROLLED _Pragma("GCC unroll 16")

enum { BLOCK_BYTES = 16, BLOCKS = VECTOR_BYTES / BLOCK_BYTES };

enum { EVEN_BYTE, ODD_BYTE }; /* of a word */

static inline Vector smooth_u8(Vector before, Vector middle, Vector after)
{
    return mean_u8(mean_u8(before, after), middle);
}

static inline Vector smooth_u16(Vector before, Vector middle, Vector after)
{
    return mean_u16(mean_u16(before, after), middle);
}

static inline Vector mean_of_squares(const uint8_t *upper, const uint8_t *lower)
{
    Vector sum = add_16(add_pairs_u8(load(upper)), add_pairs_u8(load(lower)));
    return shift_right_u16(add_16(sum, splat_16(2)), 2);
}

/* The exact kernels end with a vector that overlaps the one before it, and leave a row that is
 * shorter than one to NARROWER_KERNELS. */
static void halve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int count)
{
    if (count < VECTOR_BYTES) {
        NARROWER_KERNELS.halve(out, upper, lower, count);
        return;
    }
    for (int next = 0; next < count; next += VECTOR_BYTES) {
        ptrdiff_t x = min_int(next, count - VECTOR_BYTES);
        Vector left = mean_of_squares(upper + 2 * x, lower + 2 * x);
        Vector right = mean_of_squares(upper + 2 * x + VECTOR_BYTES, lower + 2 * x + VECTOR_BYTES);
        store(out + x, narrow_u8(left, right));
    }
}

static void blur(uint8_t *out, const uint8_t *const rows[3], int count)
{
    if (count < VECTOR_BYTES) {
        NARROWER_KERNELS.blur(out, rows, count);
        return;
    }
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    for (int next = 0; next < count; next += VECTOR_BYTES) {
        int x = min_int(next, count - VECTOR_BYTES);
        Vector columns[3];
        UNROLLED
        for (int i = 0; i < 3; i++)
            columns[i] = smooth_u8(load(above + x + i), load(row + x + i), load(below + x + i));
        store(out + x, smooth_u8(columns[0], columns[1], columns[2]));
    }
}

static inline Vector difference(const uint8_t *a, const uint8_t *b, int which)
{
    return subtract_16(widen_u8(load(a), which), widen_u8(load(b), which));
}

static inline void add_projections(Vector sums[ORIENTATIONS], Vector dx, Vector dy)
{
    Vector dx4 = shift_left_16(dx, 2), dx8 = add_16(dx4, dx4), dx7 = subtract_16(dx8, dx);
    Vector dy4 = shift_left_16(dy, 2), dy8 = add_16(dy4, dy4), dy7 = subtract_16(dy8, dy);
    Vector projections[ORIENTATIONS] = {
        dx8, add_16(dx7, dy4), add_16(dx4, dy7), dy8, subtract_16(dy7, dx4), subtract_16(dy4, dx7),
    };
    UNROLLED
    for (int k = 0; k < ORIENTATIONS; k++)
        sums[k] = add_16(sums[k], absolute_s16(projections[k]));
}

/* Each word sums the projections of a column two pixels wide. Left to itself, GCC makes this a call
 * and keeps the sums in memory. */
__attribute__((always_inline)) static inline void
project(Vector sums[ORIENTATIONS], const uint8_t *luma, ptrdiff_t stride, int rows)
{
    UNROLLED
    for (int k = 0; k < ORIENTATIONS; k++)
        sums[k] = splat_16(0);
    for (int y = 0; y < rows; y++, luma += stride) {
        add_projections(sums, difference(luma + 1, luma - 1, EVEN_BYTE),
                        difference(luma + stride, luma - stride, EVEN_BYTE));
        add_projections(sums, difference(luma + 1, luma - 1, ODD_BYTE),
                        difference(luma + stride, luma - stride, ODD_BYTE));
    }
}

static inline void store_histogram(uint16_t *out, ptrdiff_t stride, const Vector sums[ORIENTATIONS])
{
    Vector magnitude = splat_16(0);
    UNROLLED
    for (int k = 0; k < ORIENTATIONS; k++) {
        Vector sides =
            add_16(sums[(k + ORIENTATIONS - 1) % ORIENTATIONS], sums[(k + 1) % ORIENTATIONS]);
        Vector middle = subtract_16(add_16(sums[k], sums[k]), shift_right_u16(sums[k], 2));
        Vector share = saturating_subtract_u16(sides, middle);
        store(out + (1 + k) * stride, share);
        magnitude = add_16(magnitude, share);
    }
    store(out, magnitude);
}

static void gradient(uint16_t *out, ptrdiff_t out_stride, const uint8_t *luma, ptrdiff_t stride,
                     int cell, int count)
{
    for (ptrdiff_t x = 0; x < count; x += VECTOR_WORDS) {
        Vector sums[ORIENTATIONS], right[ORIENTATIONS];
        project(sums, luma + x * cell, stride, cell);
        if (cell == 2) {
            UNROLLED
            for (int k = 0; k < ORIENTATIONS; k++)
                sums[k] = shift_left_16(sums[k], 1);
        } else {
            project(right, luma + x * cell + VECTOR_BYTES, stride, cell);
            UNROLLED
            for (int k = 0; k < ORIENTATIONS; k++)
                sums[k] = shift_right_u16(add_pairs_16(sums[k], right[k]), 1);
        }
        store_histogram(out + x, out_stride, sums);
    }
}

static inline Vector contrast_gain(const uint16_t *const rows[3], int x)
{
    Vector columns[3];
    UNROLLED
    for (int i = 0; i < 3; i++) {
        int at = x + i - 1;
        columns[i] = smooth_u16(load(rows[0] + at), load(rows[1] + at), load(rows[2] + at));
    }
    Vector contrast = smooth_u16(columns[0], columns[1], columns[2]);
    return divide_u16(CONTRAST_SCALE, add_16(contrast, splat_16(CONTRAST_FLOOR)));
}

static void normalise(uint8_t *out, const uint16_t *const rows[3], ptrdiff_t stride, int count)
{
    const uint16_t *row = rows[1];
    for (int x = 0; x < count; x += VECTOR_BYTES) {
        Vector left_gain = contrast_gain(rows, x);
        Vector right_gain = contrast_gain(rows, x + VECTOR_WORDS);
        UNROLLED
        for (int c = 0; c < GRADIENT_CHANNELS; c++) {
            const uint16_t *in = row + c * stride + x;
            Vector left = multiply_high_u16(load(in), left_gain);
            Vector right = multiply_high_u16(load(in + VECTOR_WORDS), right_gain);
            store(out + c * stride + x,
                  narrow_u8(shift_right_u16(left, c == 0), shift_right_u16(right, c == 0)));
        }
    }
}

static void blend(uint8_t *out, const uint8_t *upper, const uint8_t *lower, ptrdiff_t stride,
                  int weight, int count)
{
    for (int c = 0; c < CHANNELS; c++, out += stride, upper += stride, lower += stride) {
        for (int x = 0; x < count; x += VECTOR_BYTES)
            store(out + x, mix_u8(load(upper + x), load(lower + x), weight));
    }
}

/* The taps of VECTOR_WORDS outputs. */
typedef struct {
    const uint8_t *spans[BLOCKS];
    Vector offsets, weights;
} VectorTaps;

static inline VectorTaps load_taps(const Taps *taps, const uint8_t *in, ptrdiff_t x)
{
    VectorTaps loaded = {.offsets = load_pairs(taps->offsets + 2 * x),
                         .weights = load_pairs(taps->weights + 2 * x)};
    UNROLLED
    for (int b = 0; b < BLOCKS; b++)
        loaded.spans[b] = in + taps->starts[x / TAP_GROUP + b];
    return loaded;
}

static inline Vector interpolate(const VectorTaps *taps, ptrdiff_t row, ChannelGain gain)
{
    Vector pairs = look_up_8(load_blocks(taps->spans, row), taps->offsets);
    Vector scaled = multiply_rounded_s16(dot_pairs_8(pairs, taps->weights), splat_16(gain.gain));
    return add_16(scaled, splat_16(gain.bias));
}

static void resample(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t stride,
                     const Taps *taps, const ChannelGain gains[CHANNELS], int count)
{
    for (int x = 0; x < count; x += VECTOR_BYTES) {
        VectorTaps left = load_taps(taps, in, x);
        VectorTaps right = load_taps(taps, in, x + VECTOR_WORDS);
        for (int c = 0; c < CHANNELS; c++) {
            store(out + c * out_stride + x, narrow_u8(interpolate(&left, c * stride, gains[c]),
                                                      interpolate(&right, c * stride, gains[c])));
        }
    }
}

/* Four perfect shuffles of the rows transpose the 16x16 bytes in each block. */
static inline void transpose_blocks(Vector rows[BLOCK_BYTES])
{
    UNROLLED
    for (int pass = 0; pass < 4; pass++) {
        Vector zipped[BLOCK_BYTES];
        UNROLLED
        for (ptrdiff_t i = 0; i < BLOCK_BYTES / 2; i++) {
            zipped[2 * i] = zip_low_8(rows[i], rows[i + BLOCK_BYTES / 2]);
            zipped[2 * i + 1] = zip_high_8(rows[i], rows[i + BLOCK_BYTES / 2]);
        }
        UNROLLED
        for (int i = 0; i < BLOCK_BYTES; i++)
            rows[i] = zipped[i];
    }
}

static void transpose(uint8_t *out, ptrdiff_t stride, const uint8_t *const samples[], int count,
                      int size)
{
    const uint8_t *sources[BLOCK_BYTES][KERNEL_LANES / BLOCK_BYTES];
    for (int lane = 0; lane < count; lane++)
        sources[lane % BLOCK_BYTES][lane / BLOCK_BYTES] = samples[lane];

    for (int start = 0; start < size; start += BLOCK_BYTES) {
        for (int lane = 0; lane < count; lane += VECTOR_BYTES) {
            Vector rows[BLOCK_BYTES];
            UNROLLED
            for (int i = 0; i < BLOCK_BYTES; i++)
                rows[i] = load_blocks(&sources[i][lane / BLOCK_BYTES], start);
            transpose_blocks(rows);
            UNROLLED
            for (int i = 0; i < BLOCK_BYTES; i++)
                store(out + (start + i) * stride + lane, rows[i]);
        }
    }
}

/* Neighbouring windows take different branches, so every node is tested and the numbers of the
 * leaves are narrowed down from the bottom. */
static inline Vector vote(const CompiledTree *tree, const uint8_t *windows)
{
    Vector values[TREE_NODES + TREE_LEAVES];
    UNROLLED
    for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
        values[TREE_NODES + leaf] = splat_16(leaf * 0x0101);
    UNROLLED
    for (int node = TREE_NODES - 1; node >= 0; node--) {
        Vector value = saturating_subtract_u8(load(windows + tree->nodes[node].plus),
                                              load(windows + tree->nodes[node].minus));
        values[node] = choose_u8(value, splat_32(tree->nodes[node].threshold), values[2 * node + 2],
                                 values[2 * node + 1]);
    }
    return look_up_8(splat_32(tree->leaves.all), values[0]);
}

/* Every other window of a vector: there are half as many words as bytes. */
typedef struct {
    Vector score;
    Vector margin; /* the least by which it has cleared a threshold; negative once rejected */
} LaneScores;

static inline LaneScores start_scores(int parity, int count)
{
    static const int16_t lanes[KERNEL_LANES / 2] = {
        0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
        32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62,
    };
    return (LaneScores){splat_16(0), subtract_16(splat_16(count - 1 - parity), load(lanes))};
}

static inline bool run(const CompiledCascade *compiled, const uint8_t *windows, LaneScores *even,
                       LaneScores *odd)
{
    const CompiledTree *tree = compiled->trees;
    for (int l = 0; l < compiled->layer_count; l++) {
        for (const CompiledTree *end = compiled->trees + compiled->layers[l].end; tree < end;
             tree++) {
            Vector votes = vote(tree, windows);
            even->score = saturating_add_s16(even->score, widen_s8(votes, EVEN_BYTE));
            odd->score = saturating_add_s16(odd->score, widen_s8(votes, ODD_BYTE));
        }
        Vector reject_below = splat_16(compiled->layers[l].reject_below);
        even->margin = min_s16(even->margin, saturating_subtract_s16(even->score, reject_below));
        odd->margin = min_s16(odd->margin, saturating_subtract_s16(odd->score, reject_below));
        if (all_negative_s16(max_s16(even->margin, odd->margin)))
            return false;
    }
    return true;
}

static int classify(Survivor *out, const CompiledCascade *compiled, const uint8_t *origin,
                    int count)
{
    int survivors = 0;
    for (int x = 0; x < count; x += VECTOR_BYTES) {
        LaneScores even = start_scores(0, count - x), odd = start_scores(1, count - x);
        if (!run(compiled, origin + x, &even, &odd))
            continue;

        int16_t scores[2][VECTOR_WORDS], margins[2][VECTOR_WORDS];
        store(scores[0], even.score);
        store(scores[1], odd.score);
        store(margins[0], even.margin);
        store(margins[1], odd.margin);
        for (int i = 0; i < VECTOR_BYTES; i++) {
            if (margins[i % 2][i / 2] >= 0)
                out[survivors++] = (Survivor){(int16_t)(x + i), scores[i % 2][i / 2]};
        }
    }
    return survivors;
}
