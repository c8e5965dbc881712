#include "detector/verifier.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "learner/boost/gentleboost.h"

/* The log odds that a unit of its score adds. The trees are the better judge: with twice this say,
 * fewer people are found in still pictures. */
static const float SAY = 0.5F;

/* A small dataset trains fewer blocks. The rest vote 0, and only give GOB room to learn. */
enum { SAMPLES_PER_BLOCK = 50 };

struct Verifier {
    const HogBlock *blocks;
    const Window *window;
    Bins integral[];
};

static HogBlock silent_copy(const HogBlock *block)
{
    HogBlock copy = *block;
    copy.direction = (HogDescriptor){0};
    copy.threshold = 0;
    return copy;
}

bool verifier_train(HogBlock blocks[VERIFIER_BLOCKS], const Window *window,
                    const Samples samples[CLASSES], Random *random, const Progress *progress)
{
    HogSamples hog_samples;
    bool done =
        hog_samples_init(&hog_samples, window, samples[BACKGROUND].count + samples[OBJECT].count);
    if (done) {
        for (Class side = BACKGROUND; side < CLASSES; side++) {
            for (int i = 0; i < samples[side].count; i++)
                hog_samples_add(&hog_samples, samples_at(&samples[side], i), side);
        }
        int count = clamp_int(samples[OBJECT].count / SAMPLES_PER_BLOCK, 1, VERIFIER_BLOCKS);
        BlockGrid grid = {window->width, window->height, .smallest = 2, .largest = 8, .stride = 2};
        done = gentleboost_train(blocks, count, grid, hog_samples.items, hog_samples.count, random,
                                 progress);
        for (int b = count; b < VERIFIER_BLOCKS; b++)
            blocks[b] = silent_copy(&blocks[b % count]);
    }
    hog_samples_clear(&hog_samples);
    return done;
}

Verifier *verifier_new(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window)
{
    size_t entries = (size_t)integral_size(window->width, window->height);
    Verifier *verifier = malloc(sizeof *verifier + entries * sizeof(Bins));
    if (verifier)
        *verifier = (Verifier){blocks, window};
    return verifier;
}

void verifier_free(Verifier *verifier)
{
    free(verifier);
}

float verifier_score(Verifier *verifier, const uint8_t *sample)
{
    Patch patch = integrate_sample(verifier->integral, verifier->window, sample);
    return blocks_score(verifier->blocks, VERIFIER_BLOCKS, patch);
}

float verifier_revise(Verifier *verifier, const uint8_t *sample, float log_odds)
{
    return log_odds + SAY * verifier_score(verifier, sample);
}
