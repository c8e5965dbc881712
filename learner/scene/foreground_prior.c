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

void foreground_prior_learn(ForegroundPrior *known, const Foreground *seen, Class side)
{
    float mass = known->masses[side] = fminf(known->masses[side] + 1, MEMORY);
    for (int part = 0; part < FOREGROUND_PARTS; part++)
        known->means[side][part] += (share_of(seen, part) - known->means[side][part]) / mass;
}

float foreground_prior_log_odds(const ForegroundPrior *known, const Foreground *seen)
{
    if (known->masses[OBJECT] < LEAST_OBJECTS)
        return 0;
    float odds = 0;
    for (int part = 0; part < FOREGROUND_PARTS; part++) {
        float object = known->means[OBJECT][part], background = known->means[BACKGROUND][part];
        odds += (object - background) * (share_of(seen, part) - (object + background) / 2);
    }
    odds = clamp_float(odds / VARIANCE, -MOST_AGAINST, MOST_FOR);

    /* Where all around moves too, as in a crowd, someone else explains the motion. */
    return odds > 0 ? odds * (1 - share_of(seen, FOREGROUND_BANDS)) : odds;
}

bool foreground_prior_is_valid(const ForegroundPrior *known)
{
    bool sound = true;
    for (Class side = BACKGROUND; side < CLASSES; side++) {
        sound = sound && known->masses[side] >= 0;
        for (int part = 0; part < FOREGROUND_PARTS; part++)
            sound = sound && fabsf(known->means[side][part]) <= 2;
    }
    return sound;
}
