/* Holds every instruction set that this processor has to the plain C kernels. Buffers have exactly
 * the size that kernels.h allows, so that AddressSanitizer checks that too. */
#include "detector/kernels.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "detector/numbers.h"
#include "tests/support/synthetic.h"

enum { TRIALS = 150, MAX_COUNT = 300 };

/* Runs a kernel on inputs that depend only on `random`, and appends the defined outputs. */
typedef void Exercise(const Kernels *kernels, Random random, GByteArray *output);

static void compare(Exercise *exercise)
{
    const Kernels *sets[KERNEL_SETS];
    int count = kernels_supported(sets);
    if (count == 1)
        cr_skip_test("this processor has no vector kernels");

    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GByteArray) expected = g_byte_array_new();
        exercise(&PLAIN_KERNELS, random_branch(0, trial), expected);
        for (int s = 1; s < count; s++) {
            g_autoptr(GByteArray) actual = g_byte_array_new();
            exercise(sets[s], random_branch(0, trial), actual);
            cr_assert(actual->len == expected->len &&
                          memcmp(actual->data, expected->data, actual->len) == 0,
                      "%s differs in trial %d", sets[s]->name, trial);
        }
    }
}

/* Some inputs are all black and white, which is where sums would overflow. */
static uint8_t *pixels(ptrdiff_t size, Random *random)
{
    uint8_t *bytes = g_malloc(size);
    fill_random(bytes, size, random);
    if (random_chance(random, 0.3F))
        for (ptrdiff_t i = 0; i < size; i++)
            bytes[i] = bytes[i] & 1 ? 255 : 0;
    return bytes;
}

static int any_count(Random *random)
{
    return 1 + random_below(random, MAX_COUNT);
}

static ptrdiff_t any_stride(int least, Random *random)
{
    return least + random_below(random, 70);
}

static void append_rows(GByteArray *output, const void *rows, int count, ptrdiff_t stride, int size)
{
    for (int i = 0; i < count; i++)
        g_byte_array_append(output, (const uint8_t *)rows + i * stride, size);
}

static void halve(const Kernels *kernels, Random random, GByteArray *output)
{
    int count = any_count(&random);
    g_autofree uint8_t *upper = pixels(2 * count, &random);
    g_autofree uint8_t *lower = pixels(2 * count, &random);
    kernels->halve(g_byte_array_set_size(output, count)->data, upper, lower, count);
}

static void blur(const Kernels *kernels, Random random, GByteArray *output)
{
    int count = any_count(&random);
    ptrdiff_t stride = any_stride(count + 2, &random);
    g_autofree uint8_t *in = pixels(2 * stride + count + 2, &random);
    const uint8_t *rows[] = {in, in + stride, in + 2 * stride};
    kernels->blur(g_byte_array_set_size(output, count)->data, rows, count);
}

static void gradient(const Kernels *kernels, Random random, GByteArray *output)
{
    int count = any_count(&random), cell = 2 << random_below(&random, 2);
    int padded = round_up(count, KERNEL_LANES);
    ptrdiff_t stride = any_stride(padded * cell + 2, &random);
    ptrdiff_t out_stride = any_stride(padded, &random);
    g_autofree uint8_t *luma = pixels(stride * (cell + 2), &random);
    g_autofree uint16_t *out = g_new(uint16_t, out_stride * GRADIENT_CHANNELS);
    kernels->gradient(out, out_stride, luma + stride + 1, stride, cell, count);
    append_rows(output, out, GRADIENT_CHANNELS, 2 * out_stride, 2 * count);
}

static void normalise(const Kernels *kernels, Random random, GByteArray *output)
{
    int count = any_count(&random);
    ptrdiff_t stride = any_stride(round_up(count, KERNEL_LANES) + 2, &random);
    ptrdiff_t row = stride * GRADIENT_CHANNELS;
    g_autofree uint16_t *in = g_new(uint16_t, 3 * row);
    int strongest = 25000 >> random_below(&random, 8);
    for (ptrdiff_t i = 0; i < 3 * row; i++)
        in[i] = (uint16_t)random_below(&random, strongest);
    const uint16_t *rows[] = {in + 1, in + row + 1, in + 2 * row + 1};
    g_autofree uint8_t *out = g_malloc(row);
    kernels->normalise(out, rows, stride, count);
    append_rows(output, out, GRADIENT_CHANNELS, stride, count);
}

static void blend(const Kernels *kernels, Random random, GByteArray *output)
{
    int count = any_count(&random);
    ptrdiff_t stride = any_stride(round_up(count, KERNEL_LANES), &random);
    g_autofree uint8_t *in = pixels(2 * stride * CHANNELS, &random);
    g_autofree uint8_t *out = g_malloc(stride * CHANNELS);
    int weight = random_below(&random, WEIGHT_ONE + 1);
    kernels->blend(out, in, in + stride * CHANNELS, stride, weight, count);
    append_rows(output, out, CHANNELS, stride, count);
}

static void resample(const Kernels *kernels, Random random, GByteArray *output)
{
    enum { PADDED = MAX_COUNT + KERNEL_LANES };
    int count = any_count(&random);
    ptrdiff_t stride = any_stride(16, &random);
    ptrdiff_t out_stride = any_stride(round_up(count, KERNEL_LANES), &random);
    int32_t starts[PADDED];
    uint8_t offsets[2 * PADDED];
    int8_t weights[2 * PADDED];
    for (int x = 0; x < PADDED; x++) {
        starts[x] = random_below(&random, (int)stride - 15);
        offsets[2 * x] = (uint8_t)random_below(&random, 16);
        offsets[2 * x + 1] = (uint8_t)random_below(&random, 16);
        weights[2 * x] = (int8_t)random_below(&random, WEIGHT_ONE + 1);
        weights[2 * x + 1] = (int8_t)(WEIGHT_ONE - weights[2 * x]);
    }
    Tone tones[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        tones[c].gain = (int16_t)random_below(&random, 4 * GAIN_ONE);
        tones[c].bias = (int16_t)(random_below(&random, 400) - 200);
    }
    g_autofree uint8_t *in = pixels(stride * CHANNELS, &random);
    g_autofree uint8_t *out = g_malloc(out_stride * CHANNELS);
    kernels->resample(out, out_stride, in, stride, &(Taps){starts, offsets, weights}, tones, count);
    append_rows(output, out, CHANNELS, out_stride, count);
}

static void transpose(const Kernels *kernels, Random random, GByteArray *output)
{
    int size = 16 * (1 + random_below(&random, 20));
    ptrdiff_t stride = any_stride(KERNEL_LANES, &random);
    g_autofree uint8_t *in = pixels(size + 1000, &random);
    const uint8_t *samples[KERNEL_LANES];
    for (int lane = 0; lane < KERNEL_LANES; lane++)
        samples[lane] = in + random_below(&random, 1001);
    g_autofree uint8_t *out = g_malloc(stride * (size - 1) + KERNEL_LANES);
    kernels->transpose(out, stride, samples, size);
    append_rows(output, out, size, stride, KERNEL_LANES);
}

/* One program in five only adds, or only subtracts, until its scores saturate. */
static void classify(const Kernels *kernels, Random random, GByteArray *output)
{
    enum { TREES = 320, LAYERS = 8, REACH = 2000 };
    int count = any_count(&random);
    int extreme = random_chance(&random, 0.2F) ? 127 + random_below(&random, 2) : 0;
    PlacedTree trees[TREES];
    for (PlacedTree *tree = trees; tree < trees + TREES; tree++) {
        for (int n = 0; n < TREE_NODES; n++) {
            tree->nodes[n].plus = random_below(&random, REACH);
            tree->nodes[n].minus = random_below(&random, REACH);
            tree->nodes[n].threshold = random_below(&random, 256 >> n) * 0x01010101U;
        }
        for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
            tree->leaves[leaf] = (extreme ? extreme : random_below(&random, 256)) * 0x01010101U;
    }
    Layer layers[LAYERS];
    for (int l = 0; l < LAYERS; l++)
        layers[l] =
            (Layer){(l + 1) * TREES / LAYERS, extreme ? INT16_MIN : -random_below(&random, 2000)};

    g_autofree uint8_t *in = pixels(REACH + round_up(count, KERNEL_LANES), &random);
    g_autofree Survivor *out = g_new(Survivor, count);
    int survivors = kernels->classify(out, &(Program){trees, layers, LAYERS}, in, count);
    append_rows(output, &survivors, 1, 0, sizeof survivors);
    append_rows(output, out, survivors, sizeof *out, sizeof *out);
}

#define BIT_EXACT(kernel)                                                                          \
    Test(kernels, kernel##_is_bit_exact)                                                           \
    {                                                                                              \
        compare(kernel);                                                                           \
    }

BIT_EXACT(halve)
BIT_EXACT(blur)
BIT_EXACT(gradient)
BIT_EXACT(normalise)
BIT_EXACT(blend)
BIT_EXACT(resample)
BIT_EXACT(transpose)
BIT_EXACT(classify)

Test(kernels, a_ramp_lands_in_the_bin_of_its_contours)
{
    const struct {
        int dx, dy, bin;
    } ramps[] = {{8, 0, 3}, {7, 4, 4}, {4, 7, 5}, {0, 8, 0}, {-4, 7, 1}, {7, -4, 2}};
    for (int r = 0; r < COUNT_OF(ramps); r++) {
        uint8_t luma[6][6];
        for (int i = 0; i < 36; i++)
            luma[i / 6][i % 6] = (uint8_t)(100 + ramps[r].dx * (i % 6) + ramps[r].dy * (i / 6));
        uint16_t out[GRADIENT_CHANNELS];
        PLAIN_KERNELS.gradient(out, 1, (uint8_t *)luma + 7, 6, 4, 1);
        cr_expect_float_eq(out[0], 64 * 16, 64, "magnitude %d", out[0]);
        cr_expect_gt(out[1 + ramps[r].bin], out[0] * 0.9);
    }
}

Test(kernels, the_environment_can_force_a_slower_set)
{
    const Kernels *sets[KERNEL_SETS];
    int count = kernels_supported(sets);
    unsetenv("EGRET_KERNELS");
    cr_expect_eq(kernels_select(), sets[count - 1]);
    setenv("EGRET_KERNELS", "plain", 1);
    cr_expect_eq(kernels_select(), &PLAIN_KERNELS);
}
