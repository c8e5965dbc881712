#include "pipeline/autolabel.h"

/* Shares of a detection's core that differ from the background. */
static const float MOVING_CHANGE = 0.3F;
static const float STATIC_CHANGE = 0.1F;

/* Log odds. A detection this strong has a box to rely on, and is never taken for background. */
static const float STRONG_SCORE = 3;

/* A confirmed track that never moved may be a poster, or someone who was there from the start. */
static AutoLabel label_of(const Observation *seen, const Track *track)
{
    float change = foreground_of_core(&seen->foreground);
    if (track && track_has_moved(track))
        return change >= MOVING_CHANGE ? LABEL_OBJECT : LABEL_AMBIGUOUS;
    bool likely_object = seen->score >= STRONG_SCORE || (track && track_is_confirmed(track));
    return change < STATIC_CHANGE && !likely_object ? LABEL_BACKGROUND : LABEL_AMBIGUOUS;
}

static bool is_whole(Box box, const TrackerInput *input)
{
    return box.y > 0 && box.y + box.h < (float)input->height;
}

void autolabel_frame(const SceneMonitor *scene_monitor, const Tracker *tracker,
                     const TrackerInput *input, AutoLabels *auto_labels)
{
    auto_labels->window_count = auto_labels->height_count = 0;
    for (int o = 0; scene_monitor->steady && o < input->count; o++) {
        const Observation *seen = &input->observations[o];
        if (seen->learned)
            continue;
        const Track *track = tracker_owner(tracker, o);
        AutoLabel label = label_of(seen, track);
        auto_labels->windows[auto_labels->window_count++] =
            (LabelledWindow){seen->position, seen->foreground, label};
        if (label == LABEL_OBJECT && seen->score >= STRONG_SCORE && is_whole(seen->box, input))
            auto_labels->heights[auto_labels->height_count++] =
                height_sample_of(seen->box, input->width, input->height);
    }
}

void autolabel_none(const TrackerInput *input, AutoLabels *auto_labels)
{
    auto_labels->window_count = auto_labels->height_count = 0;
    for (const Observation *seen = input->observations; seen < input->observations + input->count;
         seen++) {
        if (!seen->learned)
            auto_labels->windows[auto_labels->window_count++] =
                (LabelledWindow){.position = seen->position, .label = LABEL_AMBIGUOUS};
    }
}
