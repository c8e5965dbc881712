#include "detector/verifier.h"

#include <stdlib.h>

/* The log odds that a unit of its score adds. The trees are more accurate: with twice this weight,
 * fewer people are found in still pictures. */
static const float VERIFIER_WEIGHT = 0.5F;

struct Verifier {
    const HogBlock *blocks;
    const Window *window;
    Bins integral[];
};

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

Revision verifier_revise(Verifier *verifier, const HogBlock *adapted, const uint8_t *sample)
{
    Patch patch = integrate_sample(verifier->integral, verifier->window, sample);
    float own = VERIFIER_WEIGHT * blocks_score(verifier->blocks, VERIFIER_BLOCKS, patch);
    float total = adapted ? VERIFIER_WEIGHT * blocks_score(adapted, VERIFIER_BLOCKS, patch) : own;
    return (Revision){total, total - own};
}
