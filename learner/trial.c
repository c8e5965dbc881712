#include "learner/trial.h"

#include <math.h>
#include <string.h>

#include "detector/courtesy.h"

Trial trial_start(const Window *window)
{
    Samples empty = {.size = evidence_size(window)};
    return (Trial){.window = window, .held = {empty, empty}};
}

void trial_clear(Trial *trial)
{
    for (Side side = BACKGROUND; side < SIDES; side++)
        samples_release(&trial->held[side]);
}

bool trial_offer(Trial *trial, const uint8_t *sample, Side side, bool *held)
{
    Samples *samples = &trial->held[side];
    int64_t number = trial->offered[side]++;
    *held = number % TRIAL_ONE_IN == 0;
    if (!*held)
        return true;
    if (samples->count < TRIAL_CAPACITY)
        return samples_append(samples, sample);
    int oldest = (int)(number / TRIAL_ONE_IN % TRIAL_CAPACITY);
    memcpy(samples_at(samples, oldest), sample, (size_t)samples->size);
    return true;
}

bool trial_has_quorum(const Trial *trial, Side side)
{
    return trial->held[side].count >= TRIAL_QUORUM;
}

float trial_loss(const Trial *trial, const Lore *lore)
{
    float loss = 0;
    for (Side side = BACKGROUND; side < SIDES; side++) {
        const Samples *samples = &trial->held[side];
        for (int i = 0; i < samples->count; i++) {
            give_way();
            uint8_t *sample = samples_at(samples, i);
            float odds =
                cascade_appraise(lore->cascade, sample) +
                silhouettes_judge(&lore->silhouettes, evidence_silhouette(trial->window, sample));
            loss += log1pf(expf(side == OBJECT ? -odds : odds)) / (float)(SIDES * samples->count);
        }
    }
    return loss;
}
