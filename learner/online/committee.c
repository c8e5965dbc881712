#include "learner/online/committee.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/yield.h"
#include "detector/verifier.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/gob.h"
#include "learner/boost/online_boost.h"

/* GOB fits whatever batch it is given. One of this many samples gets half the usual step, and the
 * handful that tri-training often admits far less. */
static const float HALF_STEP_BATCH = 500;

float *cases_priors(const Cascade *front, const Samples *samples)
{
    float *priors = calloc((size_t)samples->count + 1, sizeof *priors);
    for (int i = 0; priors && front && i < samples->count; i++) {
        yield_point();
        priors[i] = cascade_sample_log_odds(front, samples_at(samples, i));
    }
    return priors;
}

void rulings_count(const SampleLabel *rulings, int count, UpdateReport *report)
{
    for (int n = 0; n < count; n++) {
        report->positives += rulings[n].side == OBJECT;
        report->negatives += rulings[n].side == BACKGROUND;
    }
}

void committee_init(Committee *committee, const Model *model, CommitteeKind committee_kind,
                    float voice)
{
    committee->window = &model->cascade->window;
    committee->committee_kind = committee_kind;
    committee->voice = voice;
    committee->foreground_prior = (ForegroundPrior){0};
    memcpy(committee->members, model->committee, sizeof committee->members);
    memcpy(committee->blocks, model->verifier, sizeof committee->blocks);
}

void committee_cap_weight(Committee *committee, float experience)
{
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        selectors_cap_weight(committee->members[m].selectors, SELECTORS, experience);
}

bool committee_member_is_stumps(const Committee *committee, int seat)
{
    return committee->committee_kind == COMMITTEE_STUMPS || seat == SEAT_STUMPS;
}

static Class side_of(float margin)
{
    return margin > 0 ? OBJECT : BACKGROUND;
}

static void judge_by_stumps(const OnlineClassifier *member, float voice, Cases cases,
                            Class *opinions)
{
    Hypothesis hypotheses[SELECTORS];
    selectors_hypotheses(member->selectors, SELECTORS, hypotheses);
    float say = voice / hypotheses_weight(hypotheses, SELECTORS);
    for (int i = 0; i < cases.samples->count; i++) {
        yield_point();
        float margin = hypotheses_vote(hypotheses, SELECTORS, samples_at(cases.samples, i));
        opinions[i] = side_of(cases.priors[i] + say * margin);
    }
}

/* The blocks are not told the prior, or their opinion would be little more than it. */
static bool judge_by_blocks(const Committee *committee, const Samples *samples, Class *opinions)
{
    Verifier *verifier = verifier_new(committee->blocks, committee->window);
    for (int i = 0; verifier && i < samples->count; i++) {
        yield_point();
        opinions[i] = side_of(verifier_score(verifier, samples_at(samples, i)));
    }
    bool done = verifier != NULL;
    verifier_free(verifier);
    return done;
}

static void judge_by_motion(const Committee *committee, const Samples *samples, Class *opinions)
{
    for (int i = 0; i < samples->count; i++) {
        const Foreground *seen = batch_foreground(committee->window, samples_at(samples, i));
        opinions[i] = side_of(foreground_prior_log_odds(&committee->foreground_prior, seen));
    }
}

bool committee_predict(const Committee *committee, int seat, Cases cases, Class *opinions)
{
    if (committee_member_is_stumps(committee, seat))
        judge_by_stumps(&committee->members[seat], committee->voice, cases, opinions);
    else if (seat == SEAT_MOTION)
        judge_by_motion(committee, cases.samples, opinions);
    else
        return judge_by_blocks(committee, cases.samples, opinions);
    return true;
}

static bool teach_blocks(Committee *committee, const Samples *samples, const SampleLabel *rulings,
                         int count)
{
    HogSamples hog_samples;
    bool ready = hog_samples_init(&hog_samples, committee->window, count);
    if (ready) {
        for (int n = 0; n < count; n++) {
            yield_point();
            hog_samples_add(&hog_samples, samples_at(samples, rulings[n].index), rulings[n].side);
        }
        float step = (float)count / ((float)count + HALF_STEP_BATCH);
        GobSettings settings = {.width = committee->window->width,
                                .height = committee->window->height,
                                .corner_rate = step,
                                .direction_rate = step,
                                .threshold_rate = step,
                                .max_steps = 1};
        gob_update(committee->blocks, VERIFIER_BLOCKS, hog_samples.items, count, &settings);
    }
    hog_samples_clear(&hog_samples);
    return ready;
}

bool committee_train(Committee *committee, int seat, Cases cases, const SampleLabel *rulings,
                     int count, Random *random, const atomic_bool *cancel)
{
    /* Motion teaches the others, but learns only from the scene: what they agree is background
     * may well be moving. */
    if (!committee_member_is_stumps(committee, seat))
        return seat == SEAT_MOTION || teach_blocks(committee, cases.samples, rulings, count);

    for (const SampleLabel *ruling = rulings; ruling < rulings + count && !is_cancelled(cancel);
         ruling++) {
        yield_point();
        /* ClassifierOps carries on from the prior: a sample matters as far as that doubted it. */
        float doubt = logistic(-class_sign(ruling->side) * cases.priors[ruling->index]);
        selectors_learn(committee->members[seat].selectors, SELECTORS, committee->window,
                        samples_at(cases.samples, ruling->index), ruling->side, 2 * doubt, random);
    }
    return true;
}
