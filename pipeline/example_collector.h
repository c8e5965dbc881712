/* Gathers what a camera's student learns from, on the analysis side: examples along the tracks that
 * the teacher has judged, kept frames to mine, and evidence of static objects. It never waits or
 * allocates. */
#pragma once

#include "detector/background.h"
#include "learner/student/kept_frames.h"
#include "pipeline/reservoir.h"
#include "tracker/tracker.h"

/* Starts zeroed, but for the first four, which it borrows. */
typedef struct ExampleCollector {
    const Model *model;
    Reservoir *examples;        /* of Example */
    Reservoir *static_evidence; /* of StaticEvidence */
    KeptFrames *kept_frames;

    /* Private. */
    Random random;
    double seconds, kept_at; /* stream time */
    float smallest_cell;     /* of recent objects, as a share of the picture's height */
} ExampleCollector;

/* A frame through which the tracker has stepped. */
typedef struct {
    const TrackerInput *input;
    const Tracker *tracker;
    const Background *usual;
    int light;
    bool eventful;
    bool has_labels; /* there is a teacher or a correction, so kept frames are of use */
} CollectedFrame;

/* False when out of memory. */
bool example_collector_add_frame(ExampleCollector *collector, const CollectedFrame *frame);
