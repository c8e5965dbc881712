#include "learner/online/committee.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/yield.h"
#include "detector/verifier.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/gob.h"
#include "learner/boost/online_boost.h"

/* The log odds that all of a member's stumps add when they agree, which they are far from doing.
 * Behind the trees, which are much more accurate, they may only settle close calls. Alone, this
 * much just keeps the heaviest vote within a byte. */
static const float SCENE_WEIGHT = 7;
static const float PAPER_WEIGHT = 18;

/* Behind the trees, what the stumps learned offline weighs as much as this many samples from the
 * camera. */
static const float PRETRAINED_IMPORTANCE = 50;

/* GOB fits whatever batch it is given. One of this many samples gets half the usual step, and the
 * handful that tri-training often admits far less. */
static const float HALF_STEP_BATCH = 500;

float *sample_priors(const Cascade *front, const Samples *samples)
{
    float *priors = calloc((size_t)samples->count + 1, sizeof *priors);
    for (int i = 0; priors && front && i < samples->count; i++) {
        yield_point();
        priors[i] = cascade_sample_log_odds(front, samples_at(samples, i));
    }
    return priors;
}

void report_add_labels(const SampleLabel *labels, int count, UpdateReport *report)
{
    for (int n = 0; n < count; n++) {
        report->positives += labels[n].label == OBJECT;
        report->negatives += labels[n].label == BACKGROUND;
    }
}

Committee *committee_new(const Model *model, Method method, CommitteeKind committee_kind)
{
    bool paper = method == METHOD_PAPER;
    Committee start = {.window = &model->cascade->window,
                       .method = method,
                       .committee_kind = paper ? COMMITTEE_STUMPS : committee_kind,
                       .weight = paper ? PAPER_WEIGHT : SCENE_WEIGHT};
    Committee *committee = malloc(committee_size(&start));
    if (!committee)
        return NULL;
    *committee = start;
    memcpy(committee->blocks, model->verifier, sizeof committee->blocks);
    memcpy(committee->members, model->committee, committee_stumps_size(committee));
    for (int m = 0; !paper && m < COMMITTEE_SIZE; m++) {
        if (committee_member_is_stumps(committee, m))
            selectors_cap_weight(committee->members[m].selectors, SELECTORS, PRETRAINED_IMPORTANCE);
    }
    return committee;
}

size_t committee_stumps_size(const Committee *committee)
{
    size_t count = committee->committee_kind == COMMITTEE_STUMPS ? COMMITTEE_SIZE : 1;
    return count * sizeof(OnlineClassifier);
}

size_t committee_size(const Committee *committee)
{
    return sizeof *committee + committee_stumps_size(committee);
}

bool committee_member_is_stumps(const Committee *committee, int member)
{
    return committee->committee_kind == COMMITTEE_STUMPS || member == MEMBER_STUMPS;
}

static Class class_of(float margin)
{
    return margin > 0 ? OBJECT : BACKGROUND;
}

static void predict_by_stumps(const OnlineClassifier *stumps, float weight, ScoredSamples scored,
                              Class *predictions)
{
    Hypothesis hypotheses[SELECTORS];
    selectors_hypotheses(stumps->selectors, SELECTORS, hypotheses);
    float scale = weight / hypotheses_weight(hypotheses, SELECTORS);
    for (int i = 0; i < scored.samples->count; i++) {
        yield_point();
        float margin = hypotheses_vote(hypotheses, SELECTORS, samples_at(scored.samples, i));
        predictions[i] = class_of(scored.priors[i] + scale * margin);
    }
}

/* The blocks do not use the prior, or their predictions would mostly repeat it. */
static bool predict_by_blocks(const Committee *committee, const Samples *samples,
                              Class *predictions)
{
    Verifier *verifier = verifier_new(committee->blocks, committee->window);
    for (int i = 0; verifier && i < samples->count; i++) {
        yield_point();
        predictions[i] = class_of(verifier_score(verifier, samples_at(samples, i)));
    }
    bool done = verifier != NULL;
    verifier_free(verifier);
    return done;
}

static void predict_by_motion(const Committee *committee, const Samples *samples,
                              Class *predictions)
{
    for (int i = 0; i < samples->count; i++) {
        const Foreground *seen = batch_foreground(committee->window, samples_at(samples, i));
        predictions[i] = class_of(foreground_prior_log_odds(&committee->foreground_prior, seen));
    }
}

bool committee_predict(const Committee *committee, int member, ScoredSamples scored,
                       Class *predictions)
{
    if (committee_member_is_stumps(committee, member))
        predict_by_stumps(&committee->members[member], committee->weight, scored, predictions);
    else if (member == MEMBER_MOTION)
        predict_by_motion(committee, scored.samples, predictions);
    else
        return predict_by_blocks(committee, scored.samples, predictions);
    return true;
}

/* The classes weigh alike. Otherwise GOB mostly shifts every vote towards the commoner one, and one
 * class alone teaches it nothing else. */
static bool train_blocks(Committee *committee, const Samples *samples, const SampleLabel *labels,
                         int count)
{
    int counts[CLASSES] = {0};
    for (int n = 0; n < count; n++)
        counts[labels[n].label]++;
    if (counts[BACKGROUND] == 0 || counts[OBJECT] == 0)
        return true;

    HogSamples hog_samples;
    bool ready = hog_samples_init(&hog_samples, committee->window, count);
    if (ready) {
        for (int n = 0; n < count; n++) {
            yield_point();
            hog_samples_add(&hog_samples, samples_at(samples, labels[n].index), labels[n].label);
            hog_samples.items[n].weight = 1 / (float)counts[labels[n].label];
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

bool committee_train(Committee *committee, int member, ScoredSamples scored,
                     const SampleLabel *labels, int count, Random *random,
                     const atomic_bool *cancel)
{
    /* Motion labels samples for the others, but learns only from auto-labels: what they agree is
     * background may well be moving. */
    if (!committee_member_is_stumps(committee, member))
        return member == MEMBER_MOTION || train_blocks(committee, scored.samples, labels, count);

    for (const SampleLabel *each = labels; each < labels + count && !is_cancelled(cancel); each++) {
        yield_point();
        /* Boosting carries on from the prior: a sample matters as far as that got it wrong. */
        float prior_error = logistic(-class_sign(each->label) * scored.priors[each->index]);
        selectors_learn(committee->members[member].selectors, SELECTORS, committee->window,
                        samples_at(scored.samples, each->index), each->label, 2 * prior_error,
                        random);
    }
    return true;
}
