#include "learner/verifier.h"

#include <stdlib.h>

#include "detector/numbers.h"
#include "learner/gentle.h"
#include "learner/specimens.h"

/* The log odds that a unit of its score adds. The trees are the better judge: with twice this say,
 * fewer people are found in still pictures. */
static const float SAY = 0.5F;

/* A small dataset trains fewer blocks. The rest vote 0, and only give GOB room to learn. */
enum { SAMPLES_PER_BLOCK = 50 };

struct Verifier {
    const Block *blocks;
    const Window *window;
    Bins integral[];
};

static Block silent_copy(const Block *block)
{
    Block copy = *block;
    copy.direction = (Descriptor){0};
    copy.threshold = 0;
    return copy;
}

bool verifier_train(Block blocks[VERIFIER_BLOCKS], const Window *window,
                    const Samples samples[SIDES], Random *random, const Progress *progress)
{
    Specimens specimens;
    bool done =
        specimens_init(&specimens, window, samples[BACKGROUND].count + samples[OBJECT].count);
    if (done) {
        for (Side side = BACKGROUND; side < SIDES; side++) {
            for (int i = 0; i < samples[side].count; i++)
                specimens_add(&specimens, samples_at(&samples[side], i), side);
        }
        int count = clamp_int(samples[OBJECT].count / SAMPLES_PER_BLOCK, 1, VERIFIER_BLOCKS);
        BlockGrid grid = {window->width, window->height, .smallest = 2, .largest = 8, .stride = 2};
        done =
            gentle_boost(blocks, count, grid, specimens.items, specimens.count, random, progress);
        for (int b = count; b < VERIFIER_BLOCKS; b++)
            blocks[b] = silent_copy(&blocks[b % count]);
    }
    specimens_clear(&specimens);
    return done;
}

Verifier *verifier_new(const Block blocks[VERIFIER_BLOCKS], const Window *window)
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
