/* All the work on one camera's frame: choose where to look, scan, weigh each find by what has been
 * learned, track, and say what can be learned from it. Serves one thread at a time, and allocates
 * only when the picture grows. */
#pragma once

#include "pipeline/autolabel.h"
#include "pipeline/corrections/set.h"

typedef struct Analyser Analyser;

typedef struct {
    int min_height; /* pixels */
    bool verify;    /* HOG blocks revise each find */
    bool track;     /* frames are a video, and objects are followed through it */
    bool selective; /* frames are a video, and only what may have changed is scanned */
    bool autolabel; /* with `track`: the scene labels finds, and its scene model is used */
} AnalyserSettings;

/* Valid until the next frame. */
typedef struct {
    const Detections *detections;
    const AutoLabels *auto_labels; /* if learning; its places are in the scanner's last frame */
    Light light;
    bool eventful; /* something moved, or was more likely found than not */
} Outlook;

/* Borrows the model. NULL when out of memory. */
Analyser *analyser_new(const Model *model, AnalyserSettings settings);
void analyser_free(Analyser *analyser);

/* The corrections may be NULL. `seconds` is stream time. False when out of memory. */
bool analyser_process(Analyser *analyser, Scanner *scanner, const SceneModel *scene_model,
                      const Corrections *corrections, const Frame *frame, double seconds,
                      bool learning, Outlook *outlook);
