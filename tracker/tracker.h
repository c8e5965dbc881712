/* Gives each object in a video one identity, and smooths its box and confidence.
 *
 * Each frame, tracks are predicted and optimally assigned to the detector's detections, weak ones
 * included. A tentative track is confirmed, and gets an id, after several strong hits. A missed
 * track coasts for a while, and is kept for longer so that it can be re-identified. The tracker is
 * causal, counts in stream time, and allocates nothing after it is made. It serves one thread at a
 * time. */
#pragma once

#include "base/box.h"
#include "detector/background.h"
#include "detector/model.h"
#include "detector/scanner.h"
#include "tracker/answers.h"
#include "tracker/track.h"

enum { MAX_TRACKS = MAX_DETECTIONS };

typedef struct Tracker Tracker;

/* One frame. */
typedef struct {
    double seconds; /* stream time, which never decreases */
    int width, height;
    PyramidView view; /* with no pyramid, missed tracks only coast */
    const Observation *observations;
    int count;                /* at most MAX_DETECTIONS */
    const Background *recent; /* after background_follow; may be NULL */

    /* With a teacher; otherwise zero. */
    const Background *usual;   /* what the camera shows with nobody there */
    bool teacher_answers;      /* in good time, so a new track may wait for it */
    const FrameAnswer *answer; /* that has come since the last frame; may be NULL */
} TrackerInput;

/* Borrows the model, whose detections have this interned label. NULL when out of memory. */
Tracker *tracker_new(const Model *model, const char *label);
void tracker_free(Tracker *tracker);

/* Where a detection could continue a track. */
typedef struct {
    Box box;
    float across, down; /* how far its centre may be from this one's, in pixels */
    float growth;       /* how many times taller or shorter it may be */
} TrackPrediction;

/* Of the frame at this time, before it is stepped through. Returns their number. */
int tracker_predict(const Tracker *tracker, double seconds,
                    TrackPrediction predictions[MAX_TRACKS]);

/* Lists the frame's tracks and its unmatched observations, most confident first. Returns their
 * number. */
int tracker_step(Tracker *tracker, const TrackerInput *input, Detection detections[MAX_DETECTIONS]);

/* The teacher is being asked about the frame of the last step, and about no earlier one. */
void tracker_note_query(Tracker *tracker);

/* The track that an observation of the last step belongs to, or NULL. */
const Track *tracker_owner(const Tracker *tracker, int observation);

/* Every track after the last step, seen or not. */
const Track *tracker_tracks(const Tracker *tracker, int *count);

/* Inserts into a list of `count` that is in order of confidence, and returns the new count. A full
 * list loses its least confident. */
int detections_insert(Detection list[MAX_DETECTIONS], int count, Detection added);
