/* The inner loops of the detector, all in integers. plain.c defines their answers, and each
 * instruction set gives the same bytes.
 *
 * A kernel marked *exact* touches only the elements named. The others may round `count` up to a
 * multiple of KERNEL_LANES, so their rows need that much slack. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "detector/window.h"

enum {
    KERNEL_LANES = 64, /* bytes in the widest vector */
    TAP_GROUP = 8,     /* outputs of `resample` that draw on one 16-byte span of its input */
    WEIGHT_ONE = 64,   /* the sum of two interpolation weights */
    GAIN_ONE = 512,    /* the gain that changes nothing */
};

/* In `normalise`. CONTRAST_FLOOR is about 7 grey levels across two pixels: fainter texture is noise
 * and is not stretched. The scale makes a cell like its neighbours 128 in its one orientation. */
enum { CONTRAST_FLOOR = 448, CONTRAST_SCALE = 128 << 16 };

/* Where each output of `resample` comes from: for output x, the inputs at starts[x / TAP_GROUP]
 * plus offsets[2x] and offsets[2x + 1], which are below 16, weighted by the same two of weights,
 * which are not negative and sum to WEIGHT_ONE. */
typedef struct {
    const int32_t *starts;
    const uint8_t *offsets;
    const int8_t *weights;
} Taps;

/* Maps a channel's value v to v * gain / GAIN_ONE + bias. */
typedef struct {
    int16_t gain, bias;
} ChannelGain;

enum { TREE_DEPTH = 2, TREE_LEAVES = 1 << TREE_DEPTH, TREE_NODES = TREE_LEAVES - 1 };

/* A Tree (cascade.h) for one memory layout. The cascade is bound by its loads, so one load brings
 * all the leaves to every lane. Thresholds repeat their byte four times for the same purpose. */
typedef struct {
    struct {
        uint32_t plus, minus; /* byte offsets from the window's origin */
        uint32_t threshold;
    } nodes[TREE_NODES];
    union {
        int8_t each[TREE_LEAVES];
        uint32_t all;
    } leaves;
} CompiledTree;

/* A run of trees, after which windows that score below the threshold are rejected. */
typedef struct {
    int32_t end; /* one past its last tree */
    int32_t reject_below;
} Layer;

typedef struct {
    const CompiledTree *trees;
    const Layer *layers;
    int layer_count;
} CompiledCascade;

typedef struct {
    int16_t lane, score;
} Survivor;

typedef struct {
    const char *name;
    int lanes; /* bytes in its vectors */

    /* Exact. Each output is the mean of 2x2 inputs. */
    void (*halve)(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int count);

    /* Exact. [1 2 1] both ways; out[x] is centred on rows[1][x + 1]. */
    void (*blur)(uint8_t *out, const uint8_t *const rows[3], int count);

    /* One row of square cells, 2 or 4 pixels wide: GRADIENT_CHANNELS rows of 64 times the mean
     * gradient. Reads one pixel beyond the cells on every side. */
    void (*gradient)(uint16_t *out, ptrdiff_t out_stride, const uint8_t *luma, ptrdiff_t stride,
                     int cell, int count);

    /* Divides rows[1], an output of `gradient`, by the magnitude around each cell. Reads one cell
     * beyond each end of the three magnitude rows. Input and output share the stride. */
    void (*normalise)(uint8_t *out, const uint16_t *const rows[3], ptrdiff_t stride, int count);

    /* Interpolates CHANNELS rows between `upper` and `lower`; `weight` is the lower's. */
    void (*blend)(uint8_t *out, const uint8_t *upper, const uint8_t *lower, ptrdiff_t stride,
                  int weight, int count);

    /* Interpolates along CHANNELS rows and applies each one's gain. */
    void (*resample)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t stride,
                     const Taps *taps, const ChannelGain gains[CHANNELS], int count);

    /* Exact. out[i * stride + lane] = samples[lane][i], for a count of samples that is a multiple
     * of `lanes`, up to KERNEL_LANES, and a size that is a multiple of 16. */
    void (*transpose)(uint8_t *out, ptrdiff_t stride, const uint8_t *const samples[], int count,
                      int size);

    /* Runs the cascade on the windows at origin, origin + 1, and so on. Lists those that pass every
     * layer, in order, and returns their number. Scores saturate at 16 bits. */
    int (*classify)(Survivor *out, const CompiledCascade *compiled, const uint8_t *origin,
                    int count);
} Kernels;

extern const Kernels PLAIN_KERNELS, AVX2_KERNELS, AVX512_KERNELS, NEON_KERNELS;

enum { KERNEL_SETS = 3 }; /* the most that one processor runs */

/* Lists the sets that this processor runs, slowest first, and returns their number. */
int kernels_supported(const Kernels *sets[KERNEL_SETS]);

/* The fastest supported set, or a slower one that the environment variable EGRET_KERNELS names. */
const Kernels *kernels_select(void);
