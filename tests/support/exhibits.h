/* A model's anchors, dressed as the samples of a camera. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "learner/evidence.h"

static inline Samples exhibits_of(const Model *model, Side side, int first, int count, bool moving)
{
    const Window *window = &model->cascade->window;
    Samples exhibits = {.size = evidence_size(window)};
    for (int i = first; i < first + count; i++) {
        uint8_t *sample = samples_extend(&exhibits, 1);
        cr_assert(sample);
        memcpy(sample, samples_at(&model->anchors[side], i), (size_t)window_size(window));
        *evidence_silhouette(window, sample) =
            moving ? (Silhouette){{200, 200, 200, 200}} : (Silhouette){{0}};
    }
    return exhibits;
}
