#include "learner/online/validation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "base/yield.h"

/* Recall at any one threshold is mostly noise from the few anchors that lie near it. */
enum { BARS = 20 };
static const float BAR_STEP = 0.01F;

/* The bars are scores that 1%, 2% and so on of the background pass. False when out of memory. */
static bool examine_background(const Samples *background, const Cascade *cascade, float bars[BARS],
                               AnchorScores *examination)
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
    examination->means[BACKGROUND] = (float)(sum / background->count);
    for (int b = 0; b < BARS; b++)
        bars[b] = quantile(scores, background->count, 1 - BAR_STEP * (float)(b + 1));
    free(scores);
    return true;
}

static void examine_objects(const Samples *objects, const Cascade *cascade, const float bars[BARS],
                            AnchorScores *examination)
{
    int found = 0;
    double sum = 0;
    for (int i = 0; i < objects->count; i++) {
        yield_point();
        bool passed;
        int score = cascade_score(cascade, samples_at(objects, i), &passed);
        for (int b = 0; b < BARS; b++)
            found += passed && (float)score > bars[b];
        sum += score;
    }
    examination->means[OBJECT] = (float)(sum / objects->count);
    examination->recall = (float)found / (float)(BARS * objects->count);
}

bool anchors_evaluate(const Model *model, const Cascade *cascade, AnchorScores *examination)
{
    float bars[BARS];
    if (!examine_background(&model->anchors[BACKGROUND], cascade, bars, examination))
        return false;
    examine_objects(&model->anchors[OBJECT], cascade, bars, examination);
    return true;
}

static float gap(const AnchorScores *examination)
{
    return fmaxf(examination->means[OBJECT] - examination->means[BACKGROUND], 1);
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
    for (Class side = BACKGROUND; side < CLASSES; side++)
        samples_release(&holdout->held[side]);
}

bool holdout_offer(Holdout *holdout, const uint8_t *sample, Class side, bool *held)
{
    Samples *samples = &holdout->held[side];
    int64_t number = holdout->offered[side]++;
    *held = number % HOLDOUT_ONE_IN == 0;
    if (!*held)
        return true;
    if (samples->count < HOLDOUT_CAPACITY)
        return samples_append(samples, sample);
    int oldest = (int)(number / HOLDOUT_ONE_IN % HOLDOUT_CAPACITY);
    memcpy(samples_at(samples, oldest), sample, (size_t)samples->size);
    return true;
}

bool holdout_has_quorum(const Holdout *holdout, Class side)
{
    return holdout->held[side].count >= HOLDOUT_QUORUM;
}

float holdout_loss(const Holdout *holdout, const LightModel *light_model)
{
    float loss = 0;
    for (Class side = BACKGROUND; side < CLASSES; side++) {
        const Samples *samples = &holdout->held[side];
        for (int i = 0; i < samples->count; i++) {
            yield_point();
            uint8_t *sample = samples_at(samples, i);
            float odds = cascade_sample_log_odds(light_model->cascade, sample) +
                         foreground_prior_log_odds(&light_model->foreground_prior,
                                                   batch_foreground(holdout->window, sample));
            loss += log1pf(expf(side == OBJECT ? -odds : odds)) / (float)(CLASSES * samples->count);
        }
    }
    return loss;
}
