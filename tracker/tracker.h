/* Gives each object in a video one identity, and smooths its box and confidence.
 *
 * Each frame, tracks are predicted and optimally assigned to the detector's finds, weak ones
 * included. A track gets an identity once it has been seen several times and strongly enough. One
 * that is not seen coasts for a while, and is remembered for longer in case a newcomer looks like
 * it. The tracker is causal, counts in stream time, and allocates nothing after it is made. It
 * serves one thread at a time. */
#pragma once

#include "detector/model.h"
#include "tracker/detections.h"
#include "tracker/track.h"

enum { MAX_TRACKS = SCANNER_MAX_FINDS };

typedef struct Tracker Tracker;

/* One frame. */
typedef struct {
    double seconds; /* stream time, which never decreases */
    int width, height;
    Scanned scanned; /* with no pyramid, missed tracks only coast */
    const Observation *observations;
    int count; /* at most SCANNER_MAX_FINDS */
} Scene;

/* Borrows the model. NULL when out of memory. */
Tracker *tracker_new(const Model *model);
void tracker_free(Tracker *tracker);

/* Where a find could continue a track. */
typedef struct {
    Box box;
    float across, down; /* how far its centre may be from this one's, in pixels */
    float growth;       /* how many times taller or shorter it may be */
} Expectation;

/* Of the frame at this time, before it is stepped through. Returns their number. */
int tracker_expect(const Tracker *tracker, double seconds, Expectation expectations[MAX_TRACKS]);

/* Lists the frame's tracks, and its finds that belong to none. */
void tracker_step(Tracker *tracker, const Scene *scene, Detections *detections);

/* The track that an observation of the last step belongs to, or NULL. */
const Track *tracker_owner(const Tracker *tracker, int observation);

/* Every track after the last step, seen or not. */
const Track *tracker_tracks(const Tracker *tracker, int *count);
