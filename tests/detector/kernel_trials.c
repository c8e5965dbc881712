/* Buffers have exactly the size that kernels.h allows, so that AddressSanitizer checks that too. */
#include "tests/detector/kernel_trials.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/random.h"

enum { TRIALS = 150, MAX_COUNT = 300, MAX_BUFFERS = 3, MAX_OUTPUT = 1 << 15 };

/* One call of a kernel, on inputs that depend only on `random`. */
typedef struct {
    Random random;
    void *buffers[MAX_BUFFERS];
    int buffer_count;
    uint8_t output[MAX_OUTPUT]; /* the bytes that the kernel defines */
    size_t output_size;
} Holdout;

/* The memory lasts until the trial ends. */
static void *allocate(Holdout *holdout, size_t size)
{
    void *buffer = malloc(size);
    assert(buffer && holdout->buffer_count < MAX_BUFFERS);
    holdout->buffers[holdout->buffer_count++] = buffer;
    return buffer;
}

static void record(Holdout *holdout, const void *bytes, size_t size)
{
    assert(size <= MAX_OUTPUT - holdout->output_size);
    memcpy(holdout->output + holdout->output_size, bytes, size);
    holdout->output_size += size;
}

static void record_rows(Holdout *holdout, const void *rows, int count, ptrdiff_t stride, int size)
{
    for (int i = 0; i < count; i++)
        record(holdout, (const uint8_t *)rows + i * stride, size);
}

static int below(Holdout *holdout, int limit)
{
    return random_below(&holdout->random, limit);
}

/* Some inputs are all black and white, which is where sums would overflow. */
static uint8_t *pixels(Holdout *holdout, ptrdiff_t size)
{
    uint8_t *bytes = allocate(holdout, size);
    bool stark = random_chance(&holdout->random, 0.3F);
    for (ptrdiff_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(stark ? 255 * below(holdout, 2) : below(holdout, 256));
    return bytes;
}

static int any_count(Holdout *holdout)
{
    return 1 + below(holdout, MAX_COUNT);
}

static ptrdiff_t any_stride(Holdout *holdout, int least)
{
    return least + below(holdout, 70);
}

static void halve(const Kernels *kernels, Holdout *holdout)
{
    int count = any_count(holdout);
    uint8_t *upper = pixels(holdout, 2 * count);
    uint8_t *lower = pixels(holdout, 2 * count);
    uint8_t *out = allocate(holdout, count);
    kernels->halve(out, upper, lower, count);
    record(holdout, out, count);
}

static void blur(const Kernels *kernels, Holdout *holdout)
{
    int count = any_count(holdout);
    ptrdiff_t stride = any_stride(holdout, count + 2);
    uint8_t *in = pixels(holdout, 2 * stride + count + 2);
    const uint8_t *rows[] = {in, in + stride, in + 2 * stride};
    uint8_t *out = allocate(holdout, count);
    kernels->blur(out, rows, count);
    record(holdout, out, count);
}

static void gradient(const Kernels *kernels, Holdout *holdout)
{
    int count = any_count(holdout), cell = 2 << below(holdout, 2);
    int padded = round_up(count, KERNEL_LANES);
    ptrdiff_t stride = any_stride(holdout, padded * cell + 2);
    ptrdiff_t out_stride = any_stride(holdout, padded);
    uint8_t *luma = pixels(holdout, stride * (cell + 2));
    uint16_t *out = allocate(holdout, out_stride * GRADIENT_CHANNELS * sizeof(uint16_t));
    kernels->gradient(out, out_stride, luma + stride + 1, stride, cell, count);
    record_rows(holdout, out, GRADIENT_CHANNELS, 2 * out_stride, 2 * count);
}

static void normalise(const Kernels *kernels, Holdout *holdout)
{
    int count = any_count(holdout);
    ptrdiff_t stride = any_stride(holdout, round_up(count, KERNEL_LANES) + 2);
    ptrdiff_t row = stride * GRADIENT_CHANNELS;
    uint16_t *in = allocate(holdout, 3 * row * sizeof(uint16_t));
    int strongest = 25000 >> below(holdout, 8);
    for (ptrdiff_t i = 0; i < 3 * row; i++)
        in[i] = (uint16_t)below(holdout, strongest);
    const uint16_t *rows[] = {in + 1, in + row + 1, in + 2 * row + 1};
    uint8_t *out = allocate(holdout, row);
    kernels->normalise(out, rows, stride, count);
    record_rows(holdout, out, GRADIENT_CHANNELS, stride, count);
}

static void blend(const Kernels *kernels, Holdout *holdout)
{
    int count = any_count(holdout);
    ptrdiff_t stride = any_stride(holdout, round_up(count, KERNEL_LANES));
    uint8_t *in = pixels(holdout, 2 * stride * CHANNELS);
    uint8_t *out = allocate(holdout, stride * CHANNELS);
    int weight = below(holdout, WEIGHT_ONE + 1);
    kernels->blend(out, in, in + stride * CHANNELS, stride, weight, count);
    record_rows(holdout, out, CHANNELS, stride, count);
}

static void resample(const Kernels *kernels, Holdout *holdout)
{
    enum { PADDED = MAX_COUNT + KERNEL_LANES };
    int count = any_count(holdout);
    ptrdiff_t stride = any_stride(holdout, 16);
    ptrdiff_t out_stride = any_stride(holdout, round_up(count, KERNEL_LANES));
    int32_t starts[PADDED];
    uint8_t offsets[2 * PADDED];
    int8_t weights[2 * PADDED];
    for (int x = 0; x < PADDED; x++) {
        starts[x] = below(holdout, (int)stride - 15);
        offsets[2 * x] = (uint8_t)below(holdout, 16);
        offsets[2 * x + 1] = (uint8_t)below(holdout, 16);
        weights[2 * x] = (int8_t)below(holdout, WEIGHT_ONE + 1);
        weights[2 * x + 1] = (int8_t)(WEIGHT_ONE - weights[2 * x]);
    }
    ChannelGain tones[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        tones[c].gain = (int16_t)below(holdout, 4 * GAIN_ONE);
        tones[c].bias = (int16_t)(below(holdout, 400) - 200);
    }
    uint8_t *in = pixels(holdout, stride * CHANNELS);
    uint8_t *out = allocate(holdout, out_stride * CHANNELS);
    kernels->resample(out, out_stride, in, stride, &(Taps){starts, offsets, weights}, tones, count);
    record_rows(holdout, out, CHANNELS, out_stride, count);
}

static void transpose(const Kernels *kernels, Holdout *holdout)
{
    int size = 16 * (1 + below(holdout, 20));
    ptrdiff_t stride = any_stride(holdout, KERNEL_LANES);
    uint8_t *in = pixels(holdout, size + 1000);
    const uint8_t *samples[KERNEL_LANES];
    for (int lane = 0; lane < KERNEL_LANES; lane++)
        samples[lane] = in + below(holdout, 1001);
    uint8_t *out = allocate(holdout, stride * (size - 1) + KERNEL_LANES);
    kernels->transpose(out, stride, samples, KERNEL_LANES, size);
    record_rows(holdout, out, size, stride, KERNEL_LANES);
}

/* One program in five only adds, or only subtracts, until its scores saturate. */
static void classify(const Kernels *kernels, Holdout *holdout)
{
    enum { TREES = 320, LAYERS = 8, REACH = 2000 };
    int count = any_count(holdout);
    int extreme = random_chance(&holdout->random, 0.2F) ? 127 + below(holdout, 2) : 0;
    PlacedTree trees[TREES];
    for (PlacedTree *tree = trees; tree < trees + TREES; tree++) {
        for (int n = 0; n < TREE_NODES; n++) {
            tree->nodes[n].plus = below(holdout, REACH);
            tree->nodes[n].minus = below(holdout, REACH);
            tree->nodes[n].threshold = below(holdout, 256 >> n) * 0x01010101U;
        }
        for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
            tree->leaves.each[leaf] = (int8_t)(extreme ? extreme : below(holdout, 256));
    }
    Layer layers[LAYERS];
    for (int l = 0; l < LAYERS; l++)
        layers[l] = (Layer){(l + 1) * TREES / LAYERS, extreme ? INT16_MIN : -below(holdout, 2000)};

    uint8_t *in = pixels(holdout, REACH + round_up(count, KERNEL_LANES));
    Survivor *out = allocate(holdout, count * sizeof(Survivor));
    int survivors = kernels->classify(out, &(CompiledCascade){trees, layers, LAYERS}, in, count);
    record(holdout, &survivors, sizeof survivors);
    record(holdout, out, survivors * sizeof *out);
}

typedef struct {
    const char *name;
    void (*call)(const Kernels *kernels, Holdout *holdout);
} Exercise;

static const Exercise EXERCISES[] = {
    {"halve", halve}, {"blur", blur},         {"gradient", gradient},   {"normalise", normalise},
    {"blend", blend}, {"resample", resample}, {"transpose", transpose}, {"classify", classify},
};
static_assert(sizeof(Kernels) == (2 + COUNT_OF(EXERCISES)) * sizeof(void *),
              "every kernel needs an exercise");

static void run(Holdout *holdout, const Exercise *exercise, const Kernels *kernels, int number)
{
    *holdout = (Holdout){.random = random_branch(0, number)};
    exercise->call(kernels, holdout);
    for (int i = 0; i < holdout->buffer_count; i++)
        free(holdout->buffers[i]);
}

static bool matches_plain(const Exercise *exercise, const Kernels *kernels)
{
    for (int number = 0; number < TRIALS; number++) {
        Holdout expected, actual;
        run(&expected, exercise, &PLAIN_KERNELS, number);
        run(&actual, exercise, kernels, number);
        if (actual.output_size != expected.output_size ||
            memcmp(actual.output, expected.output, actual.output_size) != 0) {
            fprintf(stderr, "%s: %s differs from plain C in trial %d\n", kernels->name,
                    exercise->name, number);
            return false;
        }
    }
    return true;
}

bool kernels_are_bit_exact(const Kernels *kernels)
{
    bool exact = true;
    for (int i = 0; i < COUNT_OF(EXERCISES); i++)
        exact &= matches_plain(&EXERCISES[i], kernels);
    return exact;
}
