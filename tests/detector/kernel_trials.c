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
} Trial;

/* The memory lasts until the trial ends. */
static void *allocate(Trial *trial, size_t size)
{
    void *buffer = malloc(size);
    assert(buffer && trial->buffer_count < MAX_BUFFERS);
    trial->buffers[trial->buffer_count++] = buffer;
    return buffer;
}

static void record(Trial *trial, const void *bytes, size_t size)
{
    assert(size <= MAX_OUTPUT - trial->output_size);
    memcpy(trial->output + trial->output_size, bytes, size);
    trial->output_size += size;
}

static void record_rows(Trial *trial, const void *rows, int count, ptrdiff_t stride, int size)
{
    for (int i = 0; i < count; i++)
        record(trial, (const uint8_t *)rows + i * stride, size);
}

static int below(Trial *trial, int limit)
{
    return random_below(&trial->random, limit);
}

/* Some inputs are all black and white, which is where sums would overflow. */
static uint8_t *pixels(Trial *trial, ptrdiff_t size)
{
    uint8_t *bytes = allocate(trial, size);
    bool stark = random_chance(&trial->random, 0.3F);
    for (ptrdiff_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(stark ? 255 * below(trial, 2) : below(trial, 256));
    return bytes;
}

static int any_count(Trial *trial)
{
    return 1 + below(trial, MAX_COUNT);
}

static ptrdiff_t any_stride(Trial *trial, int least)
{
    return least + below(trial, 70);
}

static void halve(const Kernels *kernels, Trial *trial)
{
    int count = any_count(trial);
    uint8_t *upper = pixels(trial, 2 * count);
    uint8_t *lower = pixels(trial, 2 * count);
    uint8_t *out = allocate(trial, count);
    kernels->halve(out, upper, lower, count);
    record(trial, out, count);
}

static void blur(const Kernels *kernels, Trial *trial)
{
    int count = any_count(trial);
    ptrdiff_t stride = any_stride(trial, count + 2);
    uint8_t *in = pixels(trial, 2 * stride + count + 2);
    const uint8_t *rows[] = {in, in + stride, in + 2 * stride};
    uint8_t *out = allocate(trial, count);
    kernels->blur(out, rows, count);
    record(trial, out, count);
}

static void gradient(const Kernels *kernels, Trial *trial)
{
    int count = any_count(trial), cell = 2 << below(trial, 2);
    int padded = round_up(count, KERNEL_LANES);
    ptrdiff_t stride = any_stride(trial, padded * cell + 2);
    ptrdiff_t out_stride = any_stride(trial, padded);
    uint8_t *luma = pixels(trial, stride * (cell + 2));
    uint16_t *out = allocate(trial, out_stride * GRADIENT_CHANNELS * sizeof(uint16_t));
    kernels->gradient(out, out_stride, luma + stride + 1, stride, cell, count);
    record_rows(trial, out, GRADIENT_CHANNELS, 2 * out_stride, 2 * count);
}

static void normalise(const Kernels *kernels, Trial *trial)
{
    int count = any_count(trial);
    ptrdiff_t stride = any_stride(trial, round_up(count, KERNEL_LANES) + 2);
    ptrdiff_t row = stride * GRADIENT_CHANNELS;
    uint16_t *in = allocate(trial, 3 * row * sizeof(uint16_t));
    int strongest = 25000 >> below(trial, 8);
    for (ptrdiff_t i = 0; i < 3 * row; i++)
        in[i] = (uint16_t)below(trial, strongest);
    const uint16_t *rows[] = {in + 1, in + row + 1, in + 2 * row + 1};
    uint8_t *out = allocate(trial, row);
    kernels->normalise(out, rows, stride, count);
    record_rows(trial, out, GRADIENT_CHANNELS, stride, count);
}

static void blend(const Kernels *kernels, Trial *trial)
{
    int count = any_count(trial);
    ptrdiff_t stride = any_stride(trial, round_up(count, KERNEL_LANES));
    uint8_t *in = pixels(trial, 2 * stride * CHANNELS);
    uint8_t *out = allocate(trial, stride * CHANNELS);
    int weight = below(trial, WEIGHT_ONE + 1);
    kernels->blend(out, in, in + stride * CHANNELS, stride, weight, count);
    record_rows(trial, out, CHANNELS, stride, count);
}

static void resample(const Kernels *kernels, Trial *trial)
{
    enum { PADDED = MAX_COUNT + KERNEL_LANES };
    int count = any_count(trial);
    ptrdiff_t stride = any_stride(trial, 16);
    ptrdiff_t out_stride = any_stride(trial, round_up(count, KERNEL_LANES));
    int32_t starts[PADDED];
    uint8_t offsets[2 * PADDED];
    int8_t weights[2 * PADDED];
    for (int x = 0; x < PADDED; x++) {
        starts[x] = below(trial, (int)stride - 15);
        offsets[2 * x] = (uint8_t)below(trial, 16);
        offsets[2 * x + 1] = (uint8_t)below(trial, 16);
        weights[2 * x] = (int8_t)below(trial, WEIGHT_ONE + 1);
        weights[2 * x + 1] = (int8_t)(WEIGHT_ONE - weights[2 * x]);
    }
    ChannelGain gains[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        gains[c].gain = (int16_t)below(trial, 4 * GAIN_ONE);
        gains[c].bias = (int16_t)(below(trial, 400) - 200);
    }
    uint8_t *in = pixels(trial, stride * CHANNELS);
    uint8_t *out = allocate(trial, out_stride * CHANNELS);
    kernels->resample(out, out_stride, in, stride, &(Taps){starts, offsets, weights}, gains, count);
    record_rows(trial, out, CHANNELS, out_stride, count);
}

static void transpose(const Kernels *kernels, Trial *trial)
{
    int size = 16 * (1 + below(trial, 20));
    ptrdiff_t stride = any_stride(trial, KERNEL_LANES);
    uint8_t *in = pixels(trial, size + 1000);
    const uint8_t *samples[KERNEL_LANES];
    for (int lane = 0; lane < KERNEL_LANES; lane++)
        samples[lane] = in + below(trial, 1001);
    uint8_t *out = allocate(trial, stride * (size - 1) + KERNEL_LANES);
    kernels->transpose(out, stride, samples, KERNEL_LANES, size);
    record_rows(trial, out, size, stride, KERNEL_LANES);
}

/* One cascade in five only adds, or only subtracts, until its scores saturate. */
static void classify(const Kernels *kernels, Trial *trial)
{
    enum { TREES = 320, LAYERS = 8, REACH = 2000 };
    int count = any_count(trial);
    int extreme = random_chance(&trial->random, 0.2F) ? 127 + below(trial, 2) : 0;
    CompiledTree trees[TREES];
    for (CompiledTree *tree = trees; tree < trees + TREES; tree++) {
        for (int n = 0; n < TREE_NODES; n++) {
            tree->nodes[n].plus = below(trial, REACH);
            tree->nodes[n].minus = below(trial, REACH);
            tree->nodes[n].threshold = below(trial, 256 >> n) * 0x01010101U;
        }
        for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
            tree->leaves.each[leaf] = (int8_t)(extreme ? extreme : below(trial, 256));
    }
    Layer layers[LAYERS];
    for (int l = 0; l < LAYERS; l++)
        layers[l] = (Layer){(l + 1) * TREES / LAYERS, extreme ? INT16_MIN : -below(trial, 2000)};

    uint8_t *in = pixels(trial, REACH + round_up(count, KERNEL_LANES));
    Survivor *out = allocate(trial, count * sizeof(Survivor));
    int survivors = kernels->classify(out, &(CompiledCascade){trees, layers, LAYERS}, in, count);
    record(trial, &survivors, sizeof survivors);
    record(trial, out, survivors * sizeof *out);
}

typedef struct {
    const char *name;
    void (*call)(const Kernels *kernels, Trial *trial);
} KernelTest;

static const KernelTest TESTS[] = {
    {"halve", halve}, {"blur", blur},         {"gradient", gradient},   {"normalise", normalise},
    {"blend", blend}, {"resample", resample}, {"transpose", transpose}, {"classify", classify},
};
static_assert(sizeof(Kernels) == (2 + COUNT_OF(TESTS)) * sizeof(void *),
              "every kernel needs a test");

static void run(Trial *trial, const KernelTest *test, const Kernels *kernels, int number)
{
    *trial = (Trial){.random = random_branch(0, number)};
    test->call(kernels, trial);
    for (int i = 0; i < trial->buffer_count; i++)
        free(trial->buffers[i]);
}

static bool matches_plain(const KernelTest *test, const Kernels *kernels)
{
    for (int number = 0; number < TRIALS; number++) {
        Trial expected, actual;
        run(&expected, test, &PLAIN_KERNELS, number);
        run(&actual, test, kernels, number);
        if (actual.output_size != expected.output_size ||
            memcmp(actual.output, expected.output, actual.output_size) != 0) {
            fprintf(stderr, "%s: %s differs from plain C in trial %d\n", kernels->name, test->name,
                    number);
            return false;
        }
    }
    return true;
}

bool kernels_are_bit_exact(const Kernels *kernels)
{
    bool exact = true;
    for (int i = 0; i < COUNT_OF(TESTS); i++)
        exact &= matches_plain(&TESTS[i], kernels);
    return exact;
}
