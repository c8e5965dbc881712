/* A model's anchors, in the form of a camera's samples. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "learner/online/committee.h"

static inline Samples labelled_windows_of(const Model *model, Class label, int first, int count,
                                          bool moving)
{
    const Window *window = &model->cascade->window;
    Samples samples = {.size = batch_sample_size(window)};
    for (int i = first; i < first + count; i++) {
        uint8_t *sample = samples_extend(&samples, 1);
        cr_assert(sample);
        memcpy(sample, samples_at(&model->anchors[label], i), (size_t)window_size(window));
        *batch_foreground(window, sample) =
            moving ? (Foreground){{200, 200, 200, 200}} : (Foreground){{0}};
    }
    return samples;
}
