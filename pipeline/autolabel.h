/* Labels a frame's detections by evidence independent of the detector. One on a track that has
 * moved is an object, however low its score. One that matches the background, and has no such
 * track, is background. The rest are ambiguous. */
#pragma once

#include "learner/online/committee.h"
#include "pipeline/scene_monitor.h"

/* A window worth learning from. */
typedef struct {
    WindowPos position;
    Foreground foreground;
    AutoLabel label;
} LabelledWindow;

typedef struct AutoLabels {
    LabelledWindow windows[MAX_DETECTIONS];
    int window_count;
    HeightSample heights[MAX_DETECTIONS]; /* of moving objects, strong and whole */
    int height_count;
} AutoLabels;

/* Follows tracker_step on the same input. Labels nothing while the view is not steady. */
void autolabel_frame(const SceneMonitor *scene_monitor, const Tracker *tracker,
                     const TrackerInput *input, AutoLabels *auto_labels);

/* Without auto-labelling, every detection is ambiguous. */
void autolabel_none(const TrackerInput *input, AutoLabels *auto_labels);
