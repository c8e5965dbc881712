/* All the work on one camera's frame: choose where to look, scan, weigh each find by what has been
 * learned, track, and say what can be learned from it. Serves one thread at a time, and allocates
 * only when the picture grows. */
#pragma once

#include "tracker/corrections.h"
#include "tracker/witness.h"

typedef struct Watch Watch;

typedef struct {
    int min_height; /* pixels */
    bool verify;    /* HOG blocks revise each find */
    bool track;     /* frames are a video, and objects are followed through it */
    bool selective; /* frames are a video, and only what may have changed is scanned */
    bool witnessed; /* with `track`: the scene labels finds, and its knowledge is used */
} WatchSettings;

/* Valid until the next frame. */
typedef struct {
    const Detections *detections;
    const Testimony *testimony; /* if learning; its places are in the scanner's last frame */
    Light light;
    bool eventful; /* something moved, or was more likely found than not */
} Outlook;

/* Borrows the model. NULL when out of memory. */
Watch *watch_new(const Model *model, WatchSettings settings);
void watch_free(Watch *watch);

/* The corrections may be NULL. `seconds` is stream time. False when out of memory. */
bool watch_frame(Watch *watch, Scanner *scanner, const Knowledge *knowledge,
                 const Corrections *corrections, const Frame *frame, double seconds, bool learning,
                 Outlook *outlook);
