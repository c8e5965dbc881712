#include "learner/online/validation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "base/yield.h"

/* Recall at any one threshold is mostly noise from the few anchors that lie near it. */
enum { THRESHOLDS = 20 };
static const float FALSE_POSITIVE_STEP = 0.01F;

/* The thresholds are scores that 1%, 2% and so on of the background pass. False when out of
 * memory. */
static bool score_background(const Samples *background, const Cascade *cascade,
                             float thresholds[THRESHOLDS], AnchorScores *result)
{
    float *scores = calloc((size_t)background->count, sizeof *scores);
    if (!scores)
        return false;

    double sum = 0;
    for (int i = 0; i < background->count; i++) {
        yield_point();
        scores[i] = (float)cascade_score(cascade, samples_at(background, i), NULL);
        sum += scores[i];
    }
    result->means[BACKGROUND] = (float)(sum / background->count);
    for (int b = 0; b < THRESHOLDS; b++)
        thresholds[b] =
            quantile(scores, background->count, 1 - FALSE_POSITIVE_STEP * (float)(b + 1));
    free(scores);
    return true;
}

static void score_objects(const Samples *objects, const Cascade *cascade,
                          const float thresholds[THRESHOLDS], AnchorScores *result)
{
    int found = 0;
    double sum = 0;
    for (int i = 0; i < objects->count; i++) {
        yield_point();
        bool passed;
        int score = cascade_score(cascade, samples_at(objects, i), &passed);
        for (int b = 0; b < THRESHOLDS; b++)
            found += passed && (float)score > thresholds[b];
        sum += score;
    }
    result->means[OBJECT] = (float)(sum / objects->count);
    result->recall = (float)found / (float)(THRESHOLDS * objects->count);
}

bool anchors_evaluate(const Model *model, const Cascade *cascade, AnchorScores *result)
{
    float thresholds[THRESHOLDS];
    if (!score_background(&model->anchors[BACKGROUND], cascade, thresholds, result))
        return false;
    score_objects(&model->anchors[OBJECT], cascade, thresholds, result);
    return true;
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

float holdout_loss(const Holdout *holdout, const LightModel *light_model)
{
    float loss = 0;
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        const Samples *samples = &holdout->held[label];
        for (int i = 0; i < samples->count; i++) {
            yield_point();
            uint8_t *sample = samples_at(samples, i);
            float odds = cascade_sample_log_odds(light_model->cascade, sample) +
                         foreground_prior_log_odds(&light_model->foreground_prior,
                                                   batch_foreground(holdout->window, sample));
            loss +=
                log1pf(expf(label == OBJECT ? -odds : odds)) / (float)(CLASSES * samples->count);
        }
    }
    return loss;
}
