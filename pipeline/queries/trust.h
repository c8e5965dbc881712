/* How far a camera's own cascades may stand in for the teacher. Trust follows their agreement with
 * it, and spaces out the queries about what is tracked already. Something new that moves on its own
 * is still asked about at once, and spot checks never end. */
#pragma once

#include "pipeline/queries/motion_map.h"
#include "tracker/tracker.h"

/* Starts zeroed. */
typedef struct {
    /* The recent share of the tracks' time in which the cascades see them and the teacher does not
     * object. 0 while the camera has no cascades of its own. */
    float agreement;
    int64_t spared; /* an estimate of the queries that were not asked */

    /* Private. Times are stream time. */
    bool has_cascades, wants_labels;
    float watched; /* seconds of tracks, since it has had cascades */
    double seconds, answered_at, spared_at;
} Trust;

/* What the scene model and the view say of it. */
typedef struct {
    float held_out_recall; /* of the learned cascades; 0 if there are none */
    bool scene_changed;
    bool learning;
} TrustGrounds;

/* Once a frame, after the tracker's step. */
void trust_update(Trust *trust, TrustGrounds grounds, const Tracker *tracker, double seconds);

void trust_note_answer(Trust *trust, double seconds);

/* Whether the track is the cascades' to follow, so that it explains the motion around it. */
bool trust_covers(const Trust *trust, const Track *track);

/* Whether a query that is due can wait. */
bool trust_defers_track(const Trust *trust, const Tracker *tracker, const Track *track,
                        bool newcomer);
bool trust_defers_motion(const Trust *trust, const Tracker *tracker, const MotionBlob *blob,
                         bool newcomer);

/* A frame has had no query because of that. */
void trust_note_deferral(Trust *trust);
