/* The analysis of one camera's frames: choose regions, scan, apply the scene's priors, ask the
 * teacher, track, and auto-label. Serves one thread at a time, and allocates only when the picture
 * grows. */
#pragma once

#include "detector/scanner.h"
#include "pipeline/model_swap.h"
#include "teacher/query_slot.h"

typedef struct Analyser Analyser;

typedef struct {
    int min_height; /* pixels */
    bool min_height_is_default;
    bool verify;    /* HOG blocks revise each detection */
    bool track;     /* frames are a video, and objects are followed through it */
    bool selective; /* frames are a video, and only what may have changed is scanned */
    bool autolabel; /* with `track`: label detections, and apply the scene's priors */

    Labels labels;                      /* to report */
    struct ExampleCollector *collector; /* with `autolabel`; borrowed, and may be NULL */

    /* With `track` and a slot, the teacher is asked about these labels through it. */
    const Network *network;
    QuerySlot *slot;
    Labels teacher_labels;
} AnalyserSettings;

/* The result for one frame. What it points to is valid until the next. */
typedef struct {
    Detection *detections; /* most confident first; callers apply their own threshold */
    int count;             /* at most MAX_DETECTIONS */
    int model_version;     /* of the cascade that scanned the frame */
    bool eventful;         /* something moved, or was probably detected */
    Light light;
    float agreement; /* with a teacher, these two are of its Trust; otherwise 0 */
    int64_t queries_spared;
    const struct AutoLabels *auto_labels; /* if learning; positions are in the scanner's frame */
} FrameAnalysis;

/* Borrows the model. NULL when out of memory. */
Analyser *analyser_new(const Model *model, AnalyserSettings settings);
void analyser_free(Analyser *analyser);

/* As pipeline_hurry. */
void analyser_hurry(Analyser *analyser, bool hurried);

/* `seconds` is stream time. False when out of memory. */
bool analyser_process(Analyser *analyser, Scanner *scanner, const ModelVersion *version,
                      const Frame *frame, double seconds, bool learning, FrameAnalysis *analysis);
