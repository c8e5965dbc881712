#include "learner/online/validation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "base/yield.h"

/* Recall at any one threshold is mostly noise from the few anchors that lie near it. */
enum { THRESHOLDS = 20 };
static const float FALSE_POSITIVE_STEP = 0.01F;

typedef struct {
    const Cascade *cascade;
    Verifier *verifier; /* NULL for the cascade alone */
    const HogBlock *blocks;
} Scorer;

/* In the cascade's units. */
static float score_of(const Scorer *scorer, const uint8_t *sample, bool *passed)
{
    yield_point();
    float score = (float)cascade_score(scorer->cascade, sample, passed);
    if (scorer->verifier)
        score += scorer->cascade->calibration.scale *
                 verifier_revise(scorer->verifier, scorer->blocks, sample).total;
    return score;
}

/* The thresholds are scores that 1%, 2% and so on of the background pass. False when out of
 * memory. */
static bool score_background(const Samples *background, const Scorer *scorer,
                             float thresholds[THRESHOLDS], AnchorScores *result)
{
    float *scores = calloc((size_t)background->count, sizeof *scores);
    if (!scores)
        return false;

    double sum = 0;
    for (int i = 0; i < background->count; i++) {
        scores[i] = score_of(scorer, samples_at(background, i), NULL);
        sum += scores[i];
    }
    result->means[BACKGROUND] = (float)(sum / background->count);
    for (int b = 0; b < THRESHOLDS; b++)
        thresholds[b] =
            quantile(scores, background->count, 1 - FALSE_POSITIVE_STEP * (float)(b + 1));
    free(scores);
    return true;
}

static void score_objects(const Samples *objects, const Scorer *scorer,
                          const float thresholds[THRESHOLDS], AnchorScores *result)
{
    int found = 0;
    double sum = 0;
    for (int i = 0; i < objects->count; i++) {
        bool passed;
        float score = score_of(scorer, samples_at(objects, i), &passed);
        for (int b = 0; b < THRESHOLDS; b++)
            found += passed && score > thresholds[b];
        sum += score;
    }
    result->means[OBJECT] = (float)(sum / objects->count);
    result->recall = (float)found / (float)(THRESHOLDS * objects->count);
}

static bool evaluate(const Model *model, const Scorer *scorer, AnchorScores *result)
{
    float thresholds[THRESHOLDS];
    if (!score_background(&model->anchors[BACKGROUND], scorer, thresholds, result))
        return false;
    score_objects(&model->anchors[OBJECT], scorer, thresholds, result);
    return true;
}

bool anchors_evaluate(const Model *model, const Cascade *cascade, AnchorScores *result)
{
    return evaluate(model, &(Scorer){.cascade = cascade}, result);
}

bool anchors_verified_recall(const Model *model, const Cascade *cascade, Verifier *verifier,
                             const HogBlock *blocks, float *recall)
{
    AnchorScores result = {0};
    bool done = evaluate(model, &(Scorer){cascade, verifier, blocks}, &result);
    *recall = result.recall;
    return done;
}

static float gap(const AnchorScores *result)
{
    return fmaxf(result->means[OBJECT] - result->means[BACKGROUND], 1);
}

Calibration anchors_match(Calibration known, const AnchorScores *reference,
                          const AnchorScores *candidate)
{
    float stretch = gap(candidate) / gap(reference);
    float above_background = known.midpoint - reference->means[BACKGROUND];
    return (Calibration){candidate->means[BACKGROUND] + stretch * above_background,
                         fmaxf(stretch * known.scale, 1)};
}

Holdout holdout_start(const Window *window)
{
    Samples empty = {.size = batch_sample_size(window)};
    return (Holdout){.window = window, .held = {empty, empty}};
}

void holdout_clear(Holdout *holdout)
{
    for (Class label = BACKGROUND; label < CLASSES; label++)
        samples_release(&holdout->held[label]);
}

bool holdout_offer(Holdout *holdout, const uint8_t *sample, Class label, bool *held)
{
    Samples *samples = &holdout->held[label];
    int64_t number = holdout->offered[label]++;
    *held = number % HOLDOUT_ONE_IN == 0;
    if (!*held)
        return true;
    if (samples->count < HOLDOUT_CAPACITY)
        return samples_append(samples, sample);
    int oldest = (int)(number / HOLDOUT_ONE_IN % HOLDOUT_CAPACITY);
    memcpy(samples_at(samples, oldest), sample, (size_t)samples->size);
    return true;
}

bool holdout_has_enough(const Holdout *holdout, Class label)
{
    return holdout->held[label].count >= HOLDOUT_MINIMUM;
}

float holdout_loss(const Holdout *holdout, const LightModel *light_model, Verifier *verifier)
{
    Scorer scorer = {light_model->cascade, verifier, light_model->blocks};
    float loss = 0;
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        const Samples *samples = &holdout->held[label];
        for (int i = 0; i < samples->count; i++) {
            uint8_t *sample = samples_at(samples, i);
            float odds = cascade_log_odds(scorer.cascade, score_of(&scorer, sample, NULL)) +
                         foreground_prior_log_odds(&light_model->foreground_prior,
                                                   batch_foreground(holdout->window, sample));
            loss +=
                log1pf(expf(label == OBJECT ? -odds : odds)) / (float)(CLASSES * samples->count);
        }
    }
    return loss;
}
