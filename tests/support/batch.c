#include "tests/support/batch.h"

#include <glib.h>
#include <math.h>

const Window BATCH_WINDOW = {.width = BATCH_WIDTH, .height = BATCH_HEIGHT};
const BlockGrid BATCH_GRID = {BATCH_WIDTH, BATCH_HEIGHT, .smallest = 2, .largest = 3, .stride = 2};

static Patch patch_new(Box mark, int strength, Random *random)
{
    uint8_t sample[BATCH_WIDTH * CHANNELS * BATCH_HEIGHT];
    for (int i = 0; i < (int)sizeof sample; i++) {
        Cell cell = window_cell(&BATCH_WINDOW, i);
        float marked = box_overlap(mark, (Box){(float)cell.x, (float)cell.y, 1, 1});
        int extra = cell.channel == CHANNELS - 1 ? (int)(marked * (float)strength) : 0;
        sample[i] = (uint8_t)(random_below(random, 128) + extra);
    }
    Bins *integral = g_new(Bins, integral_size(BATCH_WIDTH, BATCH_HEIGHT));
    return integrate_sample(integral, &BATCH_WINDOW, sample);
}

Batch batch_new(int count, Box mark, int strength, Random *random)
{
    Batch batch = {g_new(HogSample, count), count};
    for (int n = 0; n < count; n++) {
        Class label = n % CLASSES;
        Patch patch = patch_new(mark, label == OBJECT ? strength : 0, random);
        batch.samples[n] = (HogSample){patch, label, 1 / (float)count};
    }
    return batch;
}

void batch_clear(Batch *batch)
{
    for (int n = 0; n < batch->count; n++)
        g_free((Bins *)batch->samples[n].patch.origin);
    g_free(batch->samples);
    *batch = (Batch){0};
}

float batch_error(Batch batch, const HogBlock *blocks, int count)
{
    int wrong = 0;
    for (const HogSample *each = batch.samples; each < batch.samples + batch.count; each++)
        wrong += !(class_sign(each->label) * blocks_score(blocks, count, each->patch) > 0);
    return (float)wrong / (float)batch.count;
}

double batch_squared_error(Batch batch, const HogBlock *block)
{
    double error = 0;
    for (const HogSample *each = batch.samples; each < batch.samples + batch.count; each++)
        error += each->weight * pow(block_vote(block, each->patch) - class_sign(each->label), 2);
    return error;
}
