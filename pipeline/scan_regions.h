/* Chooses the parts of a frame that are worth scanning: where about an object's worth of the
 * picture has just changed, where tracks are expected, and a slice of the rest, so that every
 * place and size is looked at each second. Serves one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "detector/scanner.h"
#include "learner/scene/perspective.h"
#include "pipeline/background.h"
#include "tracker/tracker.h"

/* The areas that one frame is to be searched in. They are visited place by place, not level by
 * level, so that the levels of an octave read a part of it while that is still in the cache. */

/* Starts zeroed. */
typedef struct {
    Buffer stops;
    int count;
} ScanQueue;

void scan_queue_clear(ScanQueue *scan_queue);

/* As scanner_search, but for later. False when out of memory, as is the next. */
bool scan_queue_add(ScanQueue *scan_queue, Area area, ScanMode mode, int turn);

/* Searches them all, and leaves it empty. */
bool scan_queue_run(ScanQueue *scan_queue, Scanner *scanner);

/* Starts zeroed. */
typedef struct {
    bool stirred; /* the last frame was scanned somewhere because it had changed */

    /* Private. */
    Background recent;
    double seconds; /* of the last frame */
    double swept;   /* whole sweeps so far, and the share of the present one */
    int turn;
    Buffer wanted; /* a byte for each block of one level */
    ScanQueue scan_queue;
} ScanRegions;

typedef struct {
    const TrackerInput *input; /* with no observations yet */
    const TrackPrediction *expectations;
    int expectation_count;
    const Perspective *perspective; /* parts that it rules out are left to the sweep; may be NULL */
} Cues;

void scan_regions_clear(ScanRegions *scan_regions);

/* Searches the frame that the scanner has begun. False when out of memory. */
bool scan_regions_search(ScanRegions *scan_regions, Scanner *scanner, const Window *window,
                         const Cues *cues);
