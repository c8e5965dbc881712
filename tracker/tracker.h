/* Gives each object in a video one identity, and smooths its box and confidence.
 *
 * Each frame, tracks are predicted and optimally assigned to the detector's finds, weak ones
 * included. A track gets an identity once it has been seen several times and strongly enough. One
 * that is not seen coasts for a while, and is remembered for longer in case a newcomer looks like
 * it. The tracker is causal, counts in stream time, and allocates nothing after it is made. It
 * serves one thread at a time. */
#pragma once

#include "base/box.h"
#include "detector/model.h"
#include "detector/scanner.h"
#include "tracker/track.h"

enum { MAX_TRACKS = MAX_DETECTIONS };

/* A frame's detections, kept in order of confidence as they are added. */

typedef struct {
    Detection items[MAX_DETECTIONS]; /* most confident first */
    int count;
} Detections;

/* When the list is full the least confident gives way. */
void detections_add(Detections *detections, Box box, float log_odds, int track);

typedef struct Tracker Tracker;

/* One frame. */
typedef struct {
    double seconds; /* stream time, which never decreases */
    int width, height;
    PyramidView view; /* with no pyramid, missed tracks only coast */
    const Observation *observations;
    int count; /* at most MAX_DETECTIONS */
} TrackerInput;

/* Borrows the model. NULL when out of memory. */
Tracker *tracker_new(const Model *model);
void tracker_free(Tracker *tracker);

/* Where a find could continue a track. */
typedef struct {
    Box box;
    float across, down; /* how far its centre may be from this one's, in pixels */
    float growth;       /* how many times taller or shorter it may be */
} TrackPrediction;

/* Of the frame at this time, before it is stepped through. Returns their number. */
int tracker_predict(const Tracker *tracker, double seconds,
                    TrackPrediction expectations[MAX_TRACKS]);

/* Lists the frame's tracks, and its finds that belong to none. */
void tracker_step(Tracker *tracker, const TrackerInput *input, Detections *detections);

/* The track that an observation of the last step belongs to, or NULL. */
const Track *tracker_owner(const Tracker *tracker, int observation);

/* Every track after the last step, seen or not. */
const Track *tracker_tracks(const Tracker *tracker, int *count);
