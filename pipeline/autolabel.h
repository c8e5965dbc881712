/* Labels a frame's finds by evidence that the detector did not make up. What belongs to a track
 * that has walked somewhere is an object, however faintly it was found. What looks just like the
 * empty scene, and has no such track, is background. The rest stays ambiguous. */
#pragma once

#include "learner/online/committee.h"
#include "pipeline/scene_state.h"

/* A window worth learning from. */
typedef struct {
    WindowPos place;
    Foreground foreground;
    AutoLabel label;
} LabelledWindow;

typedef struct {
    LabelledWindow labelled_windows[MAX_DETECTIONS];
    int labelled_window_count;
    HeightSample height_samples[MAX_DETECTIONS]; /* of walkers seen clearly and whole */
    int height_sample_count;
} AutoLabels;

/* The tracker has just stepped through the scene. Nothing is said while the scene state is not
 * steady: nothing should be learned then. */
void autolabel_frame(const SceneState *scene_state, const Tracker *tracker,
                     const TrackerInput *input, AutoLabels *auto_labels);

/* For a camera that hears no witness: every find is ambiguous. */
void autolabel_none(const TrackerInput *input, AutoLabels *auto_labels);
