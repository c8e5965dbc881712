#include "learner/supervise.h"

#include <stdlib.h>

#include "detector/numbers.h"

/* Each member learns its own random share of the samples, so that they keep differing. */
static const float SHARE = 0.67F;

/* The priors are tempered by this, or a sample that the trees already get right would count for
 * nothing, and the stumps would be free to get it wrong. */
static const float TEMPER = 4;

/* The sides alternate, since online boosting follows whatever it saw last. */
static bool deal(const Evidence *evidence, Trial *trial, Samples *samples, Side *sides)
{
    int longest = max_int(evidence->of[BACKGROUND]->count, evidence->of[OBJECT]->count);
    for (int n = 0; n < SIDES * longest; n++) {
        Side side = n % SIDES;
        if (n / SIDES >= evidence->of[side]->count)
            continue;
        const uint8_t *sample = samples_at(evidence->of[side], n / SIDES);
        bool held;
        sides[samples->count] = side;
        if (!trial_offer(trial, sample, side, &held) || (!held && !samples_append(samples, sample)))
            return false;
    }
    return true;
}

static int choose_share(Ruling *rulings, const Side *sides, int count, Random *random)
{
    int chosen = 0;
    for (int i = 0; i < count; i++) {
        if (random_chance(random, SHARE))
            rulings[chosen++] = (Ruling){i, sides[i]};
    }
    return chosen;
}

bool supervise(Committee *committee, const Cascade *front, const Evidence *evidence, Trial *trial,
               Random *random, const atomic_bool *cancel, UpdateReport *report)
{
    size_t total = (size_t)evidence->of[BACKGROUND]->count + (size_t)evidence->of[OBJECT]->count;
    if (total == 0)
        return true;

    Samples samples = {.size = window_size(committee->window)};
    Side *sides = calloc(total, sizeof *sides);
    Ruling *rulings = calloc(total, sizeof *rulings);
    bool done = sides && rulings && deal(evidence, trial, &samples, sides);
    float *priors = done ? cases_priors(front, &samples) : NULL;
    done = priors != NULL;
    for (int i = 0; done && i < samples.count; i++)
        priors[i] /= TEMPER;

    for (int seat = 0; done && seat < COMMITTEE_SIZE; seat++) {
        int count = choose_share(rulings, sides, samples.count, random);
        rulings_count(rulings, count, report);
        done = count == 0 || committee_teach(committee, seat, (Cases){&samples, priors}, rulings,
                                             count, random, cancel);
    }
    free(priors);
    free(rulings);
    free(sides);
    samples_release(&samples);
    return done;
}
