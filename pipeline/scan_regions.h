/* Chooses and scans the regions of interest in a frame: where the picture has just changed over
 * about an object's area, where tracks are predicted, and a slice of the rest. That rolling scan
 * covers every position and size in a second. Serves one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "detector/background.h"
#include "detector/scanner.h"
#include "learner/scene/perspective.h"
#include "tracker/tracker.h"

/* Starts zeroed. */
typedef struct {
    bool saw_change; /* the last look for changes found one to scan */

    /* Private. */
    double seconds; /* of the last frame */
    double rolled;  /* rolling scans so far, with the share of the present one */
    int turn;
    int deferred; /* frames in a row whose changes were not scanned */
    Buffer modes; /* a ScanMode for each block of one level */
    Buffer queue; /* the areas to scan in the present frame */
    int queued;
} ScanRegions;

typedef enum { ROLL_ALWAYS, ROLL_SELDOM, ROLL_NEVER } RollingRate;

typedef struct {
    const TrackerInput *input; /* with no observations yet; NULL to scan everything */
    const Background *recent;  /* after background_follow */
    const TrackPrediction *predictions;
    int prediction_count;
    const Perspective *perspective; /* what it rules out waits for the rolling scan; or NULL */
    RollingRate rolling_rate;
    bool hurried; /* four changed frames in five are scanned only at tracks, on fewer levels */
} ScanHints;

void scan_regions_clear(ScanRegions *regions);

/* Searches the frame that the scanner has begun. False when out of memory. */
bool scan_regions_search(ScanRegions *regions, Scanner *scanner, const Window *window,
                         const ScanHints *hints);

/* In its place, for a frame that is not scanned. */
void scan_regions_skip(ScanRegions *regions, double seconds);
