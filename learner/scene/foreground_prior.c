#include "learner/scene/foreground_prior.h"

#include "base/numbers.h"

/* Samples. The background's mean starts where it belongs, at no change, and needs none. */
static const float LEAST_OBJECTS = 16;

/* Samples too. Much less, and the means would suit only the light of the last few minutes. */
static const float MEMORY = 16000;

/* Of a part's share about its mean, widened because the parts say much the same. */
static const float VARIANCE = 0.25F;

static const float MOST_FOR = 3, MOST_AGAINST = 2; /* log odds */

static float share_of(const Foreground *seen, int part)
{
    return (float)seen->changed[part] / UINT8_MAX;
}

void foreground_prior_learn(ForegroundPrior *prior, const Foreground *seen, Class label)
{
    float mass = prior->masses[label] = fminf(prior->masses[label] + 1, MEMORY);
    for (int part = 0; part < FOREGROUND_PARTS; part++)
        prior->means[label][part] += (share_of(seen, part) - prior->means[label][part]) / mass;
}

float foreground_prior_log_odds(const ForegroundPrior *prior, const Foreground *seen)
{
    if (prior->masses[OBJECT] < LEAST_OBJECTS)
        return 0;
    float odds = 0;
    for (int part = 0; part < FOREGROUND_PARTS; part++) {
        float object = prior->means[OBJECT][part], background = prior->means[BACKGROUND][part];
        odds += (object - background) * (share_of(seen, part) - (object + background) / 2);
    }
    odds = clamp_float(odds / VARIANCE, -MOST_AGAINST, MOST_FOR);

    /* Where all around moves too, as in a crowd, someone else explains the motion. */
    return odds > 0 ? odds * (1 - share_of(seen, FOREGROUND_BANDS)) : odds;
}

bool foreground_prior_is_valid(const ForegroundPrior *prior)
{
    bool valid = true;
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        valid = valid && prior->masses[label] >= 0;
        for (int part = 0; part < FOREGROUND_PARTS; part++)
            valid = valid && fabsf(prior->means[label][part]) <= 2;
    }
    return valid;
}
