/* kernel_trials.c holds each instruction set to plain C. These hold plain C to the mathematics, on
 * seeded random inputs. */
#include <criterion/criterion.h>

#include "base/numbers.h"
#include "tests/support/synthetic.h"

enum { TRIALS = 300, COUNT = KERNEL_LANES };

static Random rng = {1};

Test(kernel_laws, halving_and_blurring_give_the_weighted_mean)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t in[3][2 * COUNT], halved[COUNT], blurred[COUNT];
        fill_random(in, sizeof in, &rng);
        PLAIN_KERNELS.halve(halved, in[0], in[1], COUNT);
        PLAIN_KERNELS.blur(blurred, (const uint8_t *[]){in[0], in[1], in[2]}, COUNT);

        int x = random_below(&rng, COUNT), square = 0, tent = 0;
        for (int i = 0; i < 4; i++)
            square += in[i / 2][2 * x + i % 2];
        for (int i = 0; i < 9; i++)
            tent += (1 + i / 3 % 2) * (1 + i % 3 % 2) * in[i / 3][x + i % 3];
        cr_assert_float_eq(halved[x], square / 4.0, 1);
        cr_assert_float_eq(blurred[x], tent / 16.0, 1.5);
    }
}

enum { CELL = 4, PATCH = CELL + 2 };

static void gradient_of(const uint8_t patch[PATCH * PATCH], uint16_t out[GRADIENT_CHANNELS])
{
    PLAIN_KERNELS.gradient(out, 1, patch + PATCH + 1, PATCH, CELL, 1);
}

Test(kernel_laws, gradients_ignore_brightness_and_polarity_and_their_bins_add_up)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t patch[PATCH * PATCH], lighter[PATCH * PATCH], negative[PATCH * PATCH];
        int contrast = 1 + random_below(&rng, 200);
        for (int i = 0; i < PATCH * PATCH; i++) {
            patch[i] = (uint8_t)random_below(&rng, contrast);
            lighter[i] = (uint8_t)(patch[i] + 55);
            negative[i] = (uint8_t)(UINT8_MAX - patch[i]);
        }
        uint16_t expected[GRADIENT_CHANNELS], actual[GRADIENT_CHANNELS];
        gradient_of(patch, expected);
        gradient_of(lighter, actual);
        cr_assert_arr_eq(actual, expected, sizeof expected);
        gradient_of(negative, actual);
        cr_assert_arr_eq(actual, expected, sizeof expected);

        int binned = 0;
        for (int bin = 1; bin < GRADIENT_CHANNELS; bin++)
            binned += expected[bin];
        cr_assert_eq(binned, expected[0]);
    }
}

/* The one cell of a picture whose every cell has this magnitude. */
static uint8_t normalised(int magnitude)
{
    enum { STRIDE = 3 };
    uint16_t row[GRADIENT_CHANNELS * STRIDE];
    uint8_t out[GRADIENT_CHANNELS * STRIDE];
    for (int i = 0; i < COUNT_OF(row); i++)
        row[i] = (uint16_t)magnitude;
    PLAIN_KERNELS.normalise(out, (const uint16_t *[]){row + 1, row + 1, row + 1}, STRIDE, 1);
    return out[STRIDE];
}

Test(kernel_laws, normalising_follows_contrast_up_to_a_ceiling)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        int magnitude = random_below(&rng, 20000 >> trial % 8);
        cr_assert_float_eq(normalised(magnitude), 128.0 * magnitude / (magnitude + CONTRAST_FLOOR),
                           2);
    }
}

Test(kernel_laws, blending_and_resampling_interpolate_alike)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t in[CHANNELS * COUNT + 1], blended[CHANNELS * COUNT], resampled[CHANNELS * COUNT];
        fill_random(in, sizeof in, &rng);
        int8_t weight = (int8_t)random_below(&rng, WEIGHT_ONE + 1);
        ChannelGain gains[CHANNELS];
        for (int c = 0; c < CHANNELS; c++)
            gains[c] = (ChannelGain){GAIN_ONE, 0};
        Taps taps = {(int32_t[]){0}, (uint8_t[]){0, 1},
                     (int8_t[]){(int8_t)(WEIGHT_ONE - weight), weight}};
        PLAIN_KERNELS.blend(blended, in, in + 1, COUNT, weight, 1);
        PLAIN_KERNELS.resample(resampled, COUNT, in, COUNT, &taps, gains, 1);

        for (int at = 0; at < CHANNELS * COUNT; at += COUNT) {
            double exact = in[at] + (in[at + 1] - in[at]) * (double)weight / WEIGHT_ONE;
            cr_assert_float_eq(blended[at], exact, 0.5);
            cr_assert_float_eq(resampled[at], exact, 0.5);
        }
    }
}

Test(kernel_laws, classifying_a_transposed_batch_scores_as_each_sample_alone)
{
    static const Window WINDOW = {.width = 4, .height = 8, .object_width = 4, .object_height = 8};
    enum { SIZE = 4 * 8 * CHANNELS };
    static uint8_t samples[COUNT][SIZE],
        batch[(SIZE + 1) * COUNT]; /* the last row is for NO_CELL */
    const uint8_t *lanes[COUNT];
    for (int lane = 0; lane < COUNT; lane++)
        lanes[lane] = samples[lane];

    for (int trial = 0; trial < TRIALS / 10; trial++) {
        Cascade *cascade = cascade_random(&WINDOW, 32, -100, &rng);
        fill_random(samples, sizeof samples, &rng);
        Survivor survivors[COUNT];
        const Kernels *kernels = kernels_select();
        kernels->transpose(batch, cascade->batch, lanes, cascade->batch, SIZE);
        int count = kernels->classify(survivors, &cascade->sparse, batch, cascade->batch);

        int next = 0;
        for (int lane = 0; lane < cascade->batch; lane++) {
            bool passed;
            int score = cascade_score(cascade, samples[lane], &passed);
            if (!passed)
                continue;
            cr_assert(next < count && survivors[next].lane == lane &&
                      survivors[next].score == score);
            next++;
        }
        cr_assert_eq(next, count);
        cascade_release(cascade);
    }
}
