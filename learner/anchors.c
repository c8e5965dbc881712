#include "learner/anchors.h"

#include <math.h>
#include <stdlib.h>

#include "detector/courtesy.h"
#include "learner/statistics.h"

/* Recall at any one threshold is mostly noise from the few anchors that lie near it. */
enum { BARS = 20 };
static const float BAR_STEP = 0.01F;

/* The bars are scores that 1%, 2% and so on of the background pass. False when out of memory. */
static bool examine_background(const Samples *background, const Cascade *cascade, float bars[BARS],
                               Examination *examination)
{
    float *scores = calloc((size_t)background->count, sizeof *scores);
    if (!scores)
        return false;

    double sum = 0;
    for (int i = 0; i < background->count; i++) {
        give_way();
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
                            Examination *examination)
{
    int found = 0;
    double sum = 0;
    for (int i = 0; i < objects->count; i++) {
        give_way();
        bool passed;
        int score = cascade_score(cascade, samples_at(objects, i), &passed);
        for (int b = 0; b < BARS; b++)
            found += passed && (float)score > bars[b];
        sum += score;
    }
    examination->means[OBJECT] = (float)(sum / objects->count);
    examination->recall = (float)found / (float)(BARS * objects->count);
}

bool anchors_examine(const Model *model, const Cascade *cascade, Examination *examination)
{
    float bars[BARS];
    if (!examine_background(&model->anchors[BACKGROUND], cascade, bars, examination))
        return false;
    examine_objects(&model->anchors[OBJECT], cascade, bars, examination);
    return true;
}

static float gap(const Examination *examination)
{
    return fmaxf(examination->means[OBJECT] - examination->means[BACKGROUND], 1);
}

Calibration anchors_match(Calibration known, const Examination *reference,
                          const Examination *candidate)
{
    float stretch = gap(candidate) / gap(reference);
    float above_background = known.midpoint - reference->means[BACKGROUND];
    return (Calibration){candidate->means[BACKGROUND] + stretch * above_background,
                         fmaxf(stretch * known.scale, 1)};
}
