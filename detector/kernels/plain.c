/* The kernels in plain C. These define the answers, down to the rounding. */
#include "detector/kernels/kernels.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/numbers.h"

static int mean(int a, int b)
{
    return (a + b + 1) >> 1;
}

static int smooth(int before, int middle, int after)
{
    return mean(mean(before, after), middle);
}

static void halve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int count)
{
    for (int x = 0; x < count; x++, upper += 2, lower += 2)
        out[x] = (uint8_t)((upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2);
}

static void blur(uint8_t *out, const uint8_t *const rows[3], int count)
{
    for (int x = 0; x < count; x++) {
        int columns[3];
        for (int i = 0; i < 3; i++)
            columns[i] = smooth(rows[0][x + i], rows[1][x + i], rows[2][x + i]);
        out[x] = (uint8_t)smooth(columns[0], columns[1], columns[2]);
    }
}

/* Sums, over one cell, the size of the gradient's projection on six directions 30 degrees apart.
 * (7, 4) is within 1% of 8 (cos 30, sin 30). */
static void project(int sums[ORIENTATIONS], const uint8_t *luma, ptrdiff_t stride, int cell)
{
    static const int directions[][2] = {{8, 0}, {7, 4}, {4, 7}, {0, 8}, {-4, 7}, {-7, 4}};
    for (int y = 0; y < cell; y++, luma += stride) {
        for (int x = 0; x < cell; x++) {
            int dx = luma[x + 1] - luma[x - 1];
            int dy = luma[x + stride] - luma[x - stride];
            for (int k = 0; k < ORIENTATIONS; k++)
                sums[k] += abs(directions[k][0] * dx + directions[k][1] * dy);
        }
    }
    for (int k = 0; k < ORIENTATIONS; k++)
        sums[k] = cell == 2 ? sums[k] << 1 : sums[k] >> 1;
}

/* A projection p(a) = |g| |cos(a - angle)| satisfies p(a - 30) + p(a + 30) = 2 cos 30 p(a) unless
 * its kink lies between, as it does for an edge that runs along a. What is left over is that edge's
 * share of a soft orientation bin, and it is linear in p: so the histogram needs no angle or root,
 * and is taken once a cell. */
static void gradient(uint16_t *out, ptrdiff_t out_stride, const uint8_t *luma, ptrdiff_t stride,
                     int cell, int count)
{
    for (int x = 0; x < count; x++, luma += cell) {
        int sums[ORIENTATIONS] = {0};
        project(sums, luma, stride, cell);

        int magnitude = 0;
        for (int k = 0; k < ORIENTATIONS; k++) {
            int sides = sums[(k + ORIENTATIONS - 1) % ORIENTATIONS] + sums[(k + 1) % ORIENTATIONS];
            int share = max_int(sides - (2 * sums[k] - (sums[k] >> 2)), 0);
            out[(1 + k) * out_stride + x] = (uint16_t)share;
            magnitude += share;
        }
        out[x] = (uint16_t)magnitude;
    }
}

static void normalise(uint8_t *out, const uint16_t *const rows[3], ptrdiff_t stride, int count)
{
    for (int x = 0; x < count; x++) {
        int columns[3];
        for (int i = 0; i < 3; i++)
            columns[i] = smooth(rows[0][x + i - 1], rows[1][x + i - 1], rows[2][x + i - 1]);
        int gain = CONTRAST_SCALE / (smooth(columns[0], columns[1], columns[2]) + CONTRAST_FLOOR);

        for (int c = 0; c < GRADIENT_CHANNELS; c++) {
            int value = rows[1][c * stride + x] * gain >> 16;
            out[c * stride + x] = (uint8_t)min_int(c == 0 ? value >> 1 : value, UINT8_MAX);
        }
    }
}

/* An interpolated sum, which is WEIGHT_ONE times too large, brought back to a byte. */
static uint8_t apply_gain(int sum, ChannelGain gain)
{
    int unit = WEIGHT_ONE * GAIN_ONE;
    return (uint8_t)clamp_int((sum * gain.gain + unit / 2) / unit + gain.bias, 0, UINT8_MAX);
}

static void blend(uint8_t *out, const uint8_t *upper, const uint8_t *lower, ptrdiff_t stride,
                  int weight, int count)
{
    for (int c = 0; c < CHANNELS; c++, out += stride, upper += stride, lower += stride) {
        for (int x = 0; x < count; x++) {
            int sum = upper[x] * (WEIGHT_ONE - weight) + lower[x] * weight;
            out[x] = apply_gain(sum, (ChannelGain){.gain = GAIN_ONE});
        }
    }
}

static void resample(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t stride,
                     const Taps *taps, const ChannelGain gains[CHANNELS], int count)
{
    for (int c = 0; c < CHANNELS; c++, out += out_stride, in += stride) {
        for (ptrdiff_t x = 0; x < count; x++) {
            const uint8_t *span = in + taps->starts[x / TAP_GROUP];
            int sum = span[taps->offsets[2 * x]] * taps->weights[2 * x] +
                      span[taps->offsets[2 * x + 1]] * taps->weights[2 * x + 1];
            out[x] = apply_gain(sum, gains[c]);
        }
    }
}

static void transpose(uint8_t *out, ptrdiff_t stride, const uint8_t *const samples[], int count,
                      int size)
{
    for (int i = 0; i < size; i++, out += stride) {
        for (int lane = 0; lane < count; lane++)
            out[lane] = samples[lane][i];
    }
}

static int vote(const CompiledTree *tree, const uint8_t *window)
{
    int node = 0;
    while (node < TREE_NODES) {
        int value = window[tree->nodes[node].plus] - window[tree->nodes[node].minus];
        node = 2 * node + 1 + (value > (uint8_t)tree->nodes[node].threshold);
    }
    return tree->leaves.each[node - TREE_NODES];
}

static bool passes(const CompiledCascade *compiled, const uint8_t *window, int *score)
{
    *score = 0;
    for (int l = 0, t = 0; l < compiled->layer_count; l++) {
        for (; t < compiled->layers[l].end; t++)
            *score = clamp_int(*score + vote(&compiled->trees[t], window), INT16_MIN, INT16_MAX);
        if (*score < compiled->layers[l].reject_below)
            return false;
    }
    return true;
}

static int classify(Survivor *out, const CompiledCascade *compiled, const uint8_t *origin,
                    int count)
{
    int survivors = 0;
    for (int x = 0, score; x < count; x++) {
        if (passes(compiled, origin + x, &score))
            out[survivors++] = (Survivor){(int16_t)x, (int16_t)score};
    }
    return survivors;
}

const Kernels PLAIN_KERNELS = {
    "plain", KERNEL_LANES, halve, blur, gradient, normalise, blend, resample, transpose, classify,
};
