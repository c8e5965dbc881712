#include "learner/committee.h"

#include <stdlib.h>
#include <string.h>

#include "detector/courtesy.h"
#include "detector/numbers.h"
#include "learner/gob.h"
#include "learner/online.h"
#include "learner/specimens.h"
#include "learner/verifier.h"

/* GOB fits whatever batch it is given. One of this many samples gets half the usual step, and the
 * handful that tri-training often admits far less. */
static const float HALF_STEP_BATCH = 500;

float *cases_priors(const Cascade *front, const Samples *samples)
{
    float *priors = calloc((size_t)samples->count + 1, sizeof *priors);
    for (int i = 0; priors && front && i < samples->count; i++) {
        give_way();
        priors[i] = cascade_appraise(front, samples_at(samples, i));
    }
    return priors;
}

void rulings_count(const Ruling *rulings, int count, UpdateReport *report)
{
    for (int n = 0; n < count; n++) {
        report->positives += rulings[n].side == OBJECT;
        report->negatives += rulings[n].side == BACKGROUND;
    }
}

void committee_init(Committee *committee, const Model *model, Seating seating, float voice)
{
    committee->window = &model->cascade->window;
    committee->seating = seating;
    committee->voice = voice;
    committee->silhouettes = (Silhouettes){0};
    memcpy(committee->members, model->committee, sizeof committee->members);
    memcpy(committee->blocks, model->verifier, sizeof committee->blocks);
}

void committee_humble(Committee *committee, float experience)
{
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        selectors_humble(committee->members[m].selectors, SELECTORS, experience);
}

bool committee_seats_stumps(const Committee *committee, int seat)
{
    return committee->seating == SEATING_STUMPS || seat == SEAT_STUMPS;
}

static Side side_of(float margin)
{
    return margin > 0 ? OBJECT : BACKGROUND;
}

static void judge_by_stumps(const Member *member, float voice, Cases cases, Side *opinions)
{
    Hypothesis hypotheses[SELECTORS];
    selectors_hypotheses(member->selectors, SELECTORS, hypotheses);
    float say = voice / hypotheses_weight(hypotheses, SELECTORS);
    for (int i = 0; i < cases.samples->count; i++) {
        give_way();
        float margin = hypotheses_vote(hypotheses, SELECTORS, samples_at(cases.samples, i));
        opinions[i] = side_of(cases.priors[i] + say * margin);
    }
}

/* The blocks are not told the prior, or their opinion would be little more than it. */
static bool judge_by_blocks(const Committee *committee, const Samples *samples, Side *opinions)
{
    Verifier *verifier = verifier_new(committee->blocks, committee->window);
    for (int i = 0; verifier && i < samples->count; i++) {
        give_way();
        opinions[i] = side_of(verifier_score(verifier, samples_at(samples, i)));
    }
    bool done = verifier != NULL;
    verifier_free(verifier);
    return done;
}

static void judge_by_motion(const Committee *committee, const Samples *samples, Side *opinions)
{
    for (int i = 0; i < samples->count; i++) {
        const Silhouette *seen = evidence_silhouette(committee->window, samples_at(samples, i));
        opinions[i] = side_of(silhouettes_judge(&committee->silhouettes, seen));
    }
}

bool committee_judge(const Committee *committee, int seat, Cases cases, Side *opinions)
{
    if (committee_seats_stumps(committee, seat))
        judge_by_stumps(&committee->members[seat], committee->voice, cases, opinions);
    else if (seat == SEAT_MOTION)
        judge_by_motion(committee, cases.samples, opinions);
    else
        return judge_by_blocks(committee, cases.samples, opinions);
    return true;
}

static bool teach_blocks(Committee *committee, const Samples *samples, const Ruling *rulings,
                         int count)
{
    Specimens specimens;
    bool ready = specimens_init(&specimens, committee->window, count);
    if (ready) {
        for (int n = 0; n < count; n++) {
            give_way();
            specimens_add(&specimens, samples_at(samples, rulings[n].index), rulings[n].side);
        }
        float step = (float)count / ((float)count + HALF_STEP_BATCH);
        GobSettings settings = {.width = committee->window->width,
                                .height = committee->window->height,
                                .corner_rate = step,
                                .direction_rate = step,
                                .threshold_rate = step,
                                .max_steps = 1};
        gob_update(committee->blocks, VERIFIER_BLOCKS, specimens.items, count, &settings);
    }
    specimens_clear(&specimens);
    return ready;
}

bool committee_teach(Committee *committee, int seat, Cases cases, const Ruling *rulings, int count,
                     Random *random, const atomic_bool *cancel)
{
    /* Motion teaches the others, but learns only from the scene: what they agree is background
     * may well be moving. */
    if (!committee_seats_stumps(committee, seat))
        return seat == SEAT_MOTION || teach_blocks(committee, cases.samples, rulings, count);

    for (const Ruling *ruling = rulings; ruling < rulings + count && !is_cancelled(cancel);
         ruling++) {
        give_way();
        /* Boosting carries on from the prior: a sample matters as far as that doubted it. */
        float doubt = logistic(-side_sign(ruling->side) * cases.priors[ruling->index]);
        selectors_learn(committee->members[seat].selectors, SELECTORS, committee->window,
                        samples_at(cases.samples, ruling->index), ruling->side, 2 * doubt, random);
    }
    return true;
}
