#include "pipeline/autolabel.h"

/* Shares of a find's middle that differ from the background. */
static const float MOVING_CHANGE = 0.3F;
static const float STILL_CHANGE = 0.1F;

/* Log odds. A find this strong has a box to rely on, and is never taken for background. */
static const float CLEAR = 3;

static float change_of(const Foreground *foreground)
{
    int sum = 0;
    for (int band = 0; band < FOREGROUND_BANDS; band++)
        sum += foreground->changed[band];
    return (float)sum / (FOREGROUND_BANDS * UINT8_MAX);
}

/* A confirmed track that never moved may be a poster, or someone who was there from the start. */
static AutoLabel verdict_on(const Observation *seen, const Track *track)
{
    float change = change_of(&seen->foreground);
    if (track && track_has_walked(track))
        return change >= MOVING_CHANGE ? LABEL_OBJECT : LABEL_AMBIGUOUS;
    bool vouched_for = seen->score >= CLEAR || (track && track_is_confirmed(track));
    return change < STILL_CHANGE && !vouched_for ? LABEL_BACKGROUND : LABEL_AMBIGUOUS;
}

static bool is_whole(Box box, const TrackerInput *input)
{
    return box.y > 0 && box.y + box.h < (float)input->height;
}

void autolabel_frame(const SceneState *scene_state, const Tracker *tracker,
                     const TrackerInput *input, AutoLabels *auto_labels)
{
    auto_labels->labelled_window_count = auto_labels->height_sample_count = 0;
    for (int o = 0; scene_state->steady && o < input->count; o++) {
        const Observation *seen = &input->observations[o];
        const Track *track = tracker_owner(tracker, o);
        AutoLabel label = verdict_on(seen, track);
        auto_labels->labelled_windows[auto_labels->labelled_window_count++] =
            (LabelledWindow){seen->place, seen->foreground, label};
        if (label == LABEL_OBJECT && seen->score >= CLEAR && is_whole(seen->box, input))
            auto_labels->height_samples[auto_labels->height_sample_count++] =
                height_sample_of(seen->box, input->width, input->height);
    }
}

void autolabel_none(const TrackerInput *input, AutoLabels *auto_labels)
{
    auto_labels->height_sample_count = 0;
    auto_labels->labelled_window_count = input->count;
    for (int o = 0; o < input->count; o++)
        auto_labels->labelled_windows[o] =
            (LabelledWindow){.place = input->observations[o].place, .label = LABEL_AMBIGUOUS};
}
