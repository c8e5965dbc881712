/* Scans a frame with the cascades that its camera has grown, on the pyramid that the model's own
 * cascade has just used, and merges what the two find. Serves one thread at a time, and allocates
 * only when the work is larger than any before. */
#pragma once

#include "learner/scene/learned_cascades.h"
#include "pipeline/corrections/apply.h"
#include "pipeline/scan_regions.h"

/* Starts zeroed. */
typedef struct {
    ScanRegions regions[MAX_LEARNED_CASCADES];
    Buffer hits;
    Hit kept[MAX_DETECTIONS];
} LearnedScan;

void learned_scan_clear(LearnedScan *scan);

typedef struct {
    const Model *model;
    const LearnedCascades *learned;
    const Labels *labels;  /* the others are not scanned for */
    const char *own_label; /* of the observations that are there already */
    float min_height;      /* pixels */
    const ScanHints *hints;
    const Background *usual; /* compared with the frame; may be NULL */
    Corrector *corrector;    /* which has begun the frame */
} LearnedScanSettings;

/* Adds to `count` observations, and removes those that the new ones replace. Returns the new count,
 * or -1 when out of memory. */
int learned_scan_run(LearnedScan *scan, Scanner *scanner, const Frame *frame,
                     const LearnedScanSettings *settings, Observation observations[MAX_DETECTIONS],
                     int count);
