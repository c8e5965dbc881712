#include "learner/supervise.h"

#include <stdlib.h>

#include "detector/courtesy.h"
#include "detector/numbers.h"

/* Each of three rows of stumps learns its own random share of the samples, so that they keep
 * differing. */
static const float SHARE = 0.67F;

/* The priors are tempered by this, or a sample that the trees already get right would count for
 * nothing, and the stumps would be free to get it wrong. */
static const float TEMPER = 4;

/* Of each side, an update. With all of a great many, the stumps would learn nothing else. */
enum { CORRECTIONS_TAUGHT = 8 };

/* The sides alternate, since online boosting follows whatever it saw last. */
static bool deal(const Evidence *evidence, Trial *trial, Samples *samples, Side *sides)
{
    int longest = max_int(evidence->of[BACKGROUND]->count, evidence->of[OBJECT]->count);
    for (int n = 0; n < SIDES * longest; n++) {
        give_way();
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

static int choose_share(Ruling *rulings, const Side *sides, int count, float share, Random *random)
{
    int chosen = 0;
    for (int i = 0; i < count; i++) {
        if (random_chance(random, share))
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

    Samples samples = {.size = evidence_size(committee->window)};
    Side *sides = calloc(total, sizeof *sides);
    Ruling *rulings = calloc(total, sizeof *rulings);
    bool done = sides && rulings && deal(evidence, trial, &samples, sides);
    float *priors = done ? cases_priors(front, &samples) : NULL;
    done = priors != NULL;
    for (int i = 0; done && i < samples.count; i++) {
        priors[i] /= TEMPER;
        silhouettes_learn(&committee->silhouettes,
                          evidence_silhouette(committee->window, samples_at(&samples, i)),
                          sides[i]);
    }

    for (int seat = 0; done && seat < COMMITTEE_SIZE; seat++) {
        int count = choose_share(rulings, sides, samples.count,
                                 committee->seating == SEATING_STUMPS ? SHARE : 1, random);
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

static bool teach_corrected(Committee *committee, const Cascade *front, const uint8_t *sample,
                            Side side, Random *random)
{
    float prior = front ? cascade_appraise(front, sample) : 0;
    Samples one = {
        .size = window_size(committee->window), .count = 1, .memory.data = (void *)sample};
    bool done = true;
    for (int seat = 0; done && seat < COMMITTEE_SIZE; seat++) {
        if (committee_seats_stumps(committee, seat))
            done = committee_teach(committee, seat, (Cases){&one, &prior}, &(Ruling){0, side}, 1,
                                   random, NULL);
    }
    return done;
}

bool supervise_corrected(Committee *committee, const Cascade *front, const Evidence *evidence,
                         Random *random, UpdateReport *report)
{
    for (Side side = BACKGROUND; evidence->corrected && side < SIDES; side++) {
        const Samples *samples = &evidence->corrected[side];
        int first = samples->count > 0 ? random_below(random, samples->count) : 0;
        for (int n = 0; n < min_int(samples->count, CORRECTIONS_TAUGHT); n++) {
            if (!teach_corrected(committee, front,
                                 samples_at(samples, (first + n) % samples->count), side, random))
                return false;
            rulings_count(&(Ruling){.side = side}, 1, report);
        }
    }
    return true;
}
