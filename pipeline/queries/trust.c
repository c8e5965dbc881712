#include "pipeline/queries/trust.h"

#include "base/assignment.h"
#include "base/numbers.h"

/* Agreement: its time constant, and from where trust begins and is full. */
static const float AGREEMENT_SECONDS = 15;
static const float SOME_AGREEMENT = 0.15F;
static const float FULL_AGREEMENT = 0.4F;

/* While a camera learns, its new cascades need every answer about so many seconds of tracks. */
static const float PROBATION_SECONDS = 25;

/* The cascades see a track above the first log odds, and the teacher objects below the second. */
static const float SEEN_LOG_ODDS = 0;
static const float OBJECTION_LOG_ODDS = -1;

/* At full trust, the seconds between answers about a track that the cascades see, and about one
 * that they have lost; and between any two answers, for each of those. */
static const float SPOT_CHECK_INTERVAL = 5;
static const float LOST_INTERVAL = 1;
static const float SPOT_CHECK_GAP = 2;
static const float LOST_GAP = 0.9F;

/* New motion waits this long after an answer, which has just looked at it. A new track waits for
 * nothing until it has had so many. */
static const float NEWCOMER_GAP = 0.5F;
static const int NEWCOMER_ANSWERS = 2;

/* What comes this near to a track, in its longer side, and has less than this share of its area, is
 * more likely its shadow or its arm than someone else. */
static const float FRINGE_REACH = 0.3F;
static const float FRINGE_AREA = 0.5F;

/* Without trust, what is due is asked about at least this often. */
static const float UNTRUSTED_INTERVAL = 0.2F;

static bool is_seen(const Track *track)
{
    return track->observation != UNASSIGNED && track->score > SEEN_LOG_ODDS;
}

static void measure_agreement(Trust *trust, const Tracker *tracker, float seconds)
{
    int count, judged = 0, agreed = 0;
    const Track *tracks = tracker_tracks(tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        bool vouched = teacher_holds(&track->teacher) && track->teacher.misses == 0;
        if (!track_is_confirmed(track) || !(vouched || is_seen(track)))
            continue;
        judged++;
        agreed += is_seen(track) && track->teacher.score > OBJECTION_LOG_ODDS;
    }
    trust->watched += judged > 0 ? seconds : 0;
    if (judged > 0)
        trust->agreement += smoothing_rate(seconds, AGREEMENT_SECONDS) *
                            ((float)agreed / (float)judged - trust->agreement);
}

void trust_update(Trust *trust, TrustGrounds grounds, const Tracker *tracker, double seconds)
{
    if (!trust->has_cascades) {
        trust->agreement = grounds.held_out_recall;
        trust->watched = 0;
    }
    trust->wants_labels = grounds.learning && trust->watched < PROBATION_SECONDS;
    trust->has_cascades = grounds.held_out_recall > 0;
    if (grounds.scene_changed || !trust->has_cascades)
        trust->agreement = 0;
    else
        measure_agreement(trust, tracker, (float)(seconds - trust->seconds));
    trust->seconds = seconds;
}

void trust_note_answer(Trust *trust, double seconds)
{
    trust->answered_at = seconds;
}

/* From 0, when it changes nothing, to 1. */
static float trust_level(const Trust *trust)
{
    if (trust->wants_labels)
        return 0;
    return clamp_float((trust->agreement - SOME_AGREEMENT) / (FULL_AGREEMENT - SOME_AGREEMENT), 0,
                       1);
}

bool trust_covers(const Trust *trust, const Track *track)
{
    return trust_level(trust) > 0 && track_is_confirmed(track) && track->teacher.hits > 0 &&
           track->smoothed_score > SEEN_LOG_ODDS;
}

static bool is_fringe(const Tracker *tracker, Box box, float area)
{
    int count;
    const Track *tracks = tracker_tracks(tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        Box own = kalman_box(&track->kalman);
        if (track_is_confirmed(track) && track_is_active(track) &&
            area < FRINGE_AREA * box_area(own) &&
            box_overlap(box, box_padded(own, FRINGE_REACH * box_side(own))) > 0)
            return true;
    }
    return false;
}

static bool is_too_soon(const Trust *trust, float gap)
{
    return trust->seconds - trust->answered_at < trust_level(trust) * gap;
}

bool trust_defers_track(const Trust *trust, const Tracker *tracker, const Track *track,
                        bool newcomer)
{
    const TeacherEvidence *teacher = &track->teacher;
    if (newcomer && teacher->hits + teacher->misses < NEWCOMER_ANSWERS &&
        (teacher->hits > 0 || !is_fringe(tracker, kalman_box(&track->kalman), 0)))
        return false;
    bool covered = trust_covers(trust, track) && teacher->misses == 0;
    float interval = trust_level(trust) * (covered ? SPOT_CHECK_INTERVAL : LOST_INTERVAL);
    return is_too_soon(trust, covered ? SPOT_CHECK_GAP : LOST_GAP) ||
           (teacher_has_answered(teacher) && teacher->age < interval);
}

bool trust_defers_motion(const Trust *trust, const Tracker *tracker, const MotionBlob *blob,
                         bool newcomer)
{
    bool apart = newcomer && !is_fringe(tracker, blob->box, blob->area);
    return is_too_soon(trust, apart ? NEWCOMER_GAP : LOST_GAP);
}

void trust_note_deferral(Trust *trust)
{
    if (trust->seconds - fmax(trust->answered_at, trust->spared_at) >= UNTRUSTED_INTERVAL) {
        trust->spared_at = trust->seconds;
        trust->spared++;
    }
}
