#include "tracker/track.h"

#include <math.h>

#include "base/assignment.h"
#include "base/numbers.h"
#include "tracker/tuning.h"

static bool allows_any_pose(const Observation *observation)
{
    return observation->learned || observation->agreed;
}

Track track_start(const Observation *observation, const char *label)
{
    return (Track){
        .id = NO_TRACK,
        .label = label,
        .forced = observation->forced,
        .learned = observation->learned,
        .any_pose = allows_any_pose(observation),
        .kalman = kalman_start(observation->box),
        .appearance = observation->appearance,
        .smoothed_score =
            fminf(observation_log_odds(observation), SMOOTHED_CAP) - FIRST_HIT_PENALTY,
        .score = observation_log_odds(observation),
        .appearance_score = fminf(observation->score, SMOOTHED_CAP) - FIRST_HIT_PENALTY,
        .hits = 1,
        .first_box = observation->box,
    };
}

Track track_start_unscored(Box box, const char *label)
{
    return (Track){
        .id = NO_TRACK,
        .label = label,
        .kalman = kalman_start(box),
        .score = MISS_SCORE,
        .smoothed_score = MISS_SCORE,
        .appearance_score = MISS_SCORE,
        .observation = UNASSIGNED,
        .first_box = box,
    };
}

void track_advance(Track *track, float seconds)
{
    kalman_predict(&track->kalman, seconds);
    track->few_frames = seconds >= SLOW_FRAME_SECONDS;
    track->age += seconds;
    track->unseen += seconds;
    track->teacher.age += seconds;
    track->teacher.hit_age += seconds;
}

static void smooth(float *smoothed_score, float score, float seconds)
{
    score = fminf(score, SMOOTHED_CAP);
    float time_constant = score > *smoothed_score ? RISE_SECONDS : FALL_SECONDS;
    *smoothed_score += smoothing_rate(seconds, time_constant) * (score - *smoothed_score);
}

/* A change of light makes foreground too, but nothing stirs in it. */
static bool is_clear_hit(const Track *track, const Observation *observation)
{
    return observation->score >= CLEAR_HIT_SCORE ||
           (track->still_seconds == 0 &&
            foreground_of_core(&observation->foreground) >= CLEAR_HIT_FOREGROUND);
}

void track_hit(Track *track, const Observation *observation, float seconds)
{
    if (track->hits++ == 0)
        track->first_box = observation->box;
    track->forced = observation->forced;
    track->unseen = 0;
    if (is_clear_hit(track, observation))
        track->clear_seconds += seconds;
    /* A track that has moved takes no penalty for standing still, or for its size. */
    track->score = observation_log_odds(observation);
    if (track_has_moved(track))
        track->score = fmaxf(track->score, observation->score);
    float probability = logistic(track->score);
    kalman_correct(&track->kalman, observation->box, 1 + WEAK_NOISE_SCALE * (1 - probability));

    /* Any shape but the model's own fades, since the pose will have changed. */
    track->learned = observation->learned;
    track->any_pose = allows_any_pose(observation);
    track->kalman.aspect +=
        smoothing_rate(seconds, observation->learned ? LEARNED_SHAPE_SECONDS : SHAPE_SECONDS) *
        (observation->box.w / observation->box.h - track->kalman.aspect);
    Box now = kalman_box(&track->kalman), first = track->first_box;
    float across = now.x + now.w / 2 - (first.x + first.w / 2),
          down = now.y + now.h - (first.y + first.h);
    track->displacement = fmaxf(track->displacement, hypotf(across, down) / now.h);

    /* Until there has been time to smooth, a plain mean learns faster. */
    float mean_rate = 1 / (float)track->hits;
    appearance_blend(&track->appearance, &observation->appearance,
                     probability * fmaxf(smoothing_rate(seconds, APPEARANCE_SECONDS), mean_rate));
    smooth(&track->smoothed_score, track->score, seconds);
    smooth(&track->appearance_score, observation->score, seconds);
}

void track_follow(Track *track, Box box, float seconds)
{
    kalman_correct(&track->kalman, box, FOLLOW_NOISE_SCALE);
    track->score = fminf(FOLLOW_SCORE, track->smoothed_score);
    track->smoothed_score +=
        smoothing_rate(seconds, MISS_SECONDS) * (track->score - track->smoothed_score);
}

void track_miss(Track *track, float occlusion, float seconds)
{
    kalman_damp(&track->kalman, seconds);
    float share = smoothing_rate(seconds, MISS_SECONDS * (1 + OCCLUSION_SLOWDOWN * occlusion));
    track->smoothed_score += share * fminf(MISS_SCORE - track->smoothed_score, 0);
    track->appearance_score += share * fminf(MISS_SCORE - track->appearance_score, 0);
    track->score = fminf(MISS_SCORE * (1 - occlusion), track->smoothed_score);
}

void track_hold(Track *track, Box box, float seconds)
{
    kalman_place(&track->kalman, box, seconds);
    track_miss(track, 0, seconds);
    track->unseen = 0;
}

/* Where the cascade agrees, it goes on following, since it places a box more finely. */
void track_correct(Track *track, Box box)
{
    Box own = kalman_box(&track->kalman);
    bool alike = fabsf(logf(box.h / own.h)) < SIZE_GATE;
    track->teacher.agreed =
        track->smoothed_score > (alike ? AGREE_SCORE : LEAD_SCORE) && box_iou(own, box) > AGREE_IOU;
    if (!track->teacher.agreed)
        kalman_place(&track->kalman, box, 0);
    else if (alike)
        kalman_correct(&track->kalman, box, TEACHER_NOISE_SCALE);
    track->unseen = 0;
}

/* In a crowd, someone whom the cascade has just lost is mostly hidden, and the teacher's box is of
 * a part or of a neighbour. */
bool track_is_left_to_cascade(const Track *track)
{
    const TeacherEvidence *teacher = &track->teacher;
    return track->in_crowd && track->hits > 0 && track->smoothed_score > LOST_SCORE &&
           (track_has_travelled(track) ||
            (teacher->hits > 0 && !teacher_sees_static_object(teacher)));
}

bool track_is_active(const Track *track)
{
    return track->unseen <= COAST_SECONDS;
}

static float gain_by_motion(const Track *track, const Observation *observation)
{
    if (fabsf(logf(observation->box.h / kalman_box(&track->kalman).h)) > SIZE_GATE)
        return 0;
    float gain = MATCH_BASE_GAIN -
                 (track_is_confirmed(track) || track->few_frames ? 0 : TENTATIVE_PENALTY) +
                 SCORE_BONUS * fminf(observation_log_odds(observation), SCORE_CAP) -
                 kalman_cost(&track->kalman, observation->box);
    return gain > 0 ? gain - APPEARANCE_PENALTY *
                                 appearance_distance(&track->appearance, &observation->appearance)
                    : 0;
}

static float gain_by_overlap(const Track *track, const Observation *observation)
{
    float gain =
        LEARNED_IOU_GAIN * (box_iou(kalman_box(&track->kalman), observation->box) - LEARNED_IOU);
    return track_is_confirmed(track) ? gain : gain / 2;
}

float track_match_gain(const Track *track, const Observation *observation)
{
    if (!track_is_active(track))
        return 0;
    float gain = gain_by_motion(track, observation);
    return track->any_pose || allows_any_pose(observation)
               ? fmaxf(gain, gain_by_overlap(track, observation))
               : gain;
}

/* Whether it has slid off its object, though something still follows it. */
static bool track_is_rejected(const Track *track)
{
    return track->teacher.hits > 0 && (!teacher_holds(&track->teacher) || track->few_frames) &&
           track_confidence(track) < (track->few_frames ? CONFIRMED_BONUS : 0);
}

/* Whoever comes in there next is more likely someone else, and is owed an alert of their own. */
static bool track_has_left(const Track *track)
{
    return track->teacher.at_edge && teacher_saw_travel(&track->teacher) &&
           track->unseen > RETURN_SECONDS;
}

/* Where the filter has had too few detections to predict by: it could have walked there. */
static float reid_by_distance(const Track *lost, const Track *tentative)
{
    float gap = lost->unseen > 0 ? lost->unseen : lost->teacher.hit_age;
    if (lost->unseen == 0 ? !track_is_rejected(lost) : track_has_left(lost))
        return 0;
    Box was = lost->teacher.hits > 0 ? lost->teacher.template.box : kalman_box(&lost->kalman);
    Box is = kalman_box(&tentative->kalman);
    float distance =
        hypotf(box_centre_x(is) - box_centre_x(was), box_centre_y(is) - box_centre_y(was));
    float reach =
        fmaxf(box_side(was), box_side(is)) * fminf(REID_NEAR + REID_SPEED * gap, REID_FAR);
    return 1 - distance / reach -
           REID_FAR_APPEARANCE * appearance_distance(&lost->appearance, &tentative->appearance);
}

float track_reid_gain(const Track *lost, const Track *tentative)
{
    if (!track_is_confirmed(lost) || lost->label != tentative->label)
        return 0;
    bool predictable =
        lost->hits > 0 &&
        (lost->in_crowd || (tentative->hits >= CONFIRM_HITS && !track_is_rejected(lost)));
    if (!predictable)
        return reid_by_distance(lost, tentative);
    if (lost->unseen <= tentative->age)
        return 0;
    return REID_BASE_GAIN - kalman_cost(&lost->kalman, kalman_box(&tentative->kalman)) -
           REID_APPEARANCE_PENALTY * appearance_distance(&lost->appearance, &tentative->appearance);
}

static bool cascade_confirms(const Track *track)
{
    return track->hits >= CONFIRM_HITS - track->few_frames && track->age >= CONFIRM_SECONDS &&
           track->appearance_score >= CONFIRM_SCORE;
}

bool track_can_be_confirmed(const Track *track, bool teacher_absent, bool alone)
{
    const TeacherEvidence *teacher = &track->teacher;
    if (track_is_left_to_cascade(track))
        return cascade_confirms(track);
    if (teacher_confirms(teacher, track->few_frames, alone))
        return true;
    return cascade_confirms(track) &&
           (track->forced || (teacher_absent && !teacher_has_answered(teacher)) ||
            teacher_allows(teacher, track_has_travelled(track)));
}

float track_urgency(const Track *track, bool moving)
{
    const TeacherEvidence *teacher = &track->teacher;
    bool confirmed = track_is_confirmed(track);
    if (!track_is_active(track) && teacher->hits == 0)
        return 0;
    if (!teacher_has_answered(teacher))
        return confirmed || track->appearance_score >= ASK_SCORE;
    if (!confirmed && !teacher_holds(teacher) && !cascade_confirms(track))
        return 0;
    float interval = teacher_interval(teacher, confirmed, track->score > SEEN_SCORE, moving);
    return fminf((teacher->age + EARLY_SECONDS) / interval, MAX_URGENCY);
}

bool track_has_travelled(const Track *track)
{
    return track->displacement >= MIN_DISPLACEMENT;
}

bool track_has_moved(const Track *track)
{
    return track_is_confirmed(track) && track_has_travelled(track);
}

bool track_is_motionless(const Track *track)
{
    return track->still_seconds >= fminf(MOTIONLESS_SHARE * track->age, MOTIONLESS_SECONDS) &&
           !track_has_travelled(track) && !teacher_saw_travel(&track->teacher);
}

/* The learned cascades have a few shapes, and the teacher's box has the shape of the pose. */
Box track_reported_box(const Track *track)
{
    const TeacherEvidence *teacher = &track->teacher;
    bool fits = teacher_holds(teacher) && !teacher->cut && teacher->hit_age < FRESH_SECONDS &&
                teacher->mismatch < FRESH_MISMATCH;
    return track->learned && fits ? teacher->box : kalman_box(&track->kalman);
}

float track_confidence(const Track *track)
{
    float log_odds = track->smoothed_score + PRESENT_SHARE * (track->score - track->smoothed_score);
    if (track->learned)
        log_odds -= LEARNED_COAST_PENALTY * track->unseen;
    if (track->learned && track->teacher.hits == 0)
        log_odds -= fmaxf(LEARNED_WEAK_SCORE - track->score, 0);
    if (teacher_has_answered(&track->teacher) && !track->forced && !track_is_left_to_cascade(track))
        log_odds = teacher_revise(&track->teacher, log_odds) -
                   (track->in_crowd && teacher_leads(&track->teacher) ? CROWD_PENALTY : 0);
    return log_odds + (track_is_confirmed(track) ? CONFIRMED_BONUS : 0);
}
