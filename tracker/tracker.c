#include "tracker/tracker.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/assignment.h"
#include "base/numbers.h"
#include "tracker/crowd.h"
#include "tracker/follower_pool.h"
#include "tracker/tuning.h"

struct Tracker {
    Track tracks[MAX_TRACKS];
    int count;
    int last_id;
    const char *label; /* of the observations */
    double seconds;
    int width, height;
    FollowerPool *followers;
    const Window *window;
    Crowd crowd;

    /* Of the present frame. */
    float gains[MAX_TRACKS * MAX_DETECTIONS];
    bool matched[MAX_DETECTIONS];
    void *assignment_scratch;
    uint8_t sample[];
};

Tracker *tracker_new(const Model *model, const char *label)
{
    Tracker *tracker = calloc(1, sizeof *tracker + (size_t)window_size(&model->cascade->window));
    if (!tracker)
        return NULL;
    tracker->label = label;
    tracker->window = &model->cascade->window;
    tracker->assignment_scratch = malloc(assignment_scratch_size(MAX_TRACKS, MAX_DETECTIONS));
    tracker->followers = follower_pool_new(model);
    if (tracker->assignment_scratch && tracker->followers)
        return tracker;
    tracker_free(tracker);
    return NULL;
}

void tracker_free(Tracker *tracker)
{
    if (!tracker)
        return;
    follower_pool_free(tracker->followers);
    free(tracker->assignment_scratch);
    free(tracker);
}

static bool is_expired(const Track *track)
{
    if (!track->label) /* another has taken its id */
        return true;
    return track_is_confirmed(track) ? track->unseen > MEMORY_SECONDS
                                     : track->unseen > TENTATIVE_SECONDS;
}

static void remove_expired(Tracker *tracker)
{
    int kept = 0;
    for (int t = 0; t < tracker->count; t++) {
        if (!is_expired(&tracker->tracks[t]))
            tracker->tracks[kept++] = tracker->tracks[t];
    }
    tracker->count = kept;
}

/* Returns the seconds since the last frame. Boxes mean nothing in a picture of another size. */
static float advance(Tracker *tracker, const TrackerInput *input)
{
    float seconds = (float)(input->seconds - tracker->seconds);
    if (input->width != tracker->width || input->height != tracker->height ||
        seconds > MEMORY_SECONDS)
        tracker->count = 0;
    tracker->seconds = input->seconds;
    tracker->width = input->width;
    tracker->height = input->height;
    for (int t = 0; t < tracker->count; t++)
        track_advance(&tracker->tracks[t], seconds);
    return seconds;
}

static const char *label_of(const Tracker *tracker, const Observation *observation)
{
    return observation->label ? observation->label : tracker->label;
}

static void match(Tracker *tracker, const TrackerInput *input, float seconds)
{
    int matches[MAX_TRACKS];
    float *gain = tracker->gains;
    for (int t = 0; t < tracker->count; t++) {
        for (int o = 0; o < input->count; o++)
            *gain++ = tracker->tracks[t].label == label_of(tracker, &input->observations[o])
                          ? track_match_gain(&tracker->tracks[t], &input->observations[o])
                          : 0;
    }
    assign(tracker->gains, tracker->count, input->count, matches, tracker->assignment_scratch);

    for (int o = 0; o < input->count; o++)
        tracker->matched[o] = false;
    for (int t = 0; t < tracker->count; t++) {
        int o = tracker->tracks[t].observation = matches[t];
        if (o != UNASSIGNED) {
            track_hit(&tracker->tracks[t], &input->observations[o], seconds);
            tracker->matched[o] = true;
        }
    }
}

/* The largest share of the box that a confirmed track with a hit in this frame covers. */
static float occlusion_of(const Tracker *tracker, Box box)
{
    float most = 0;
    for (int t = 0; t < tracker->count; t++) {
        const Track *other = &tracker->tracks[t];
        if (other->observation != UNASSIGNED && track_is_confirmed(other))
            most = fmaxf(most, box_overlap(box, kalman_box(&other->kalman)));
    }
    return most / box_area(box);
}

/* Someone who vanishes at the edge of the picture has left it. */
static bool is_present(const Tracker *tracker, const Track *track)
{
    if (track->observation != UNASSIGNED)
        return true;
    Box box = kalman_box(&track->kalman);
    Box picture = {0, 0, (float)tracker->width, (float)tracker->height};
    if (teacher_leads(&track->teacher))
        return box_overlap(box, picture) > HELD_EXIT_SHARE * box_area(box);
    return track_is_confirmed(track) && track->unseen <= COAST_SECONDS &&
           box_overlap(box, picture) > EXIT_SHARE * box_area(box);
}

/* Returns whether the track was followed by its template. */
static bool follow_template(Track *track, const TrackerInput *input, float seconds)
{
    TeacherEvidence *teacher = &track->teacher;
    if (!teacher_holds(teacher) || !pyramid_view_has_levels(input->view))
        return false;
    BlockMatch match = block_match(&teacher->template, pyramid_brightness(input->view.pyramid),
                                   input->usual, kalman_box(&track->kalman));
    teacher->mismatch = match.mismatch;
    teacher->box = match.box;
    teacher->agreed |= track->smoothed_score > LEAD_SCORE;
    if (track->learned && track->observation == UNASSIGNED && teacher->hit_age < FRESH_SECONDS)
        teacher->agreed = false;
    if (teacher->agreed || track->observation != UNASSIGNED)
        return false;
    track_hold(track, match.box, seconds);
    return true;
}

static void follow_or_coast(Tracker *tracker, const TrackerInput *input, float seconds)
{
    int searches = pyramid_view_has_levels(input->view) ? FOLLOWS_PER_FRAME : 0;
    for (int t = 0; t < tracker->count; t++) {
        Track *track = &tracker->tracks[t];
        if (follow_template(track, input, seconds) || track->observation != UNASSIGNED)
            continue;
        Box box = kalman_box(&track->kalman);
        float occlusion = occlusion_of(tracker, box);
        bool can_follow = occlusion < FOLLOW_MAX_OCCLUSION && track->unseen <= FOLLOW_SECONDS &&
                          track->hits > 0 && !track->learned && is_present(tracker, track);
        if (can_follow && searches-- > 0 &&
            follower_pool_search(tracker->followers, track->id, input->view, &box) &&
            kalman_cost(&track->kalman, box) < FOLLOW_MAX_COST)
            track_follow(track, box, seconds);
        else
            track_miss(track, occlusion, seconds);
    }
}

/* As the cascade would measure it, in the nearest window that is loaded. */
static Appearance appearance_at(Tracker *tracker, PyramidView view, Box box)
{
    const Window *window = tracker->window;
    int level =
        level_nearest(clamp_float(box.h / window->object_height, view.finest, view.coarsest));
    float cell = level_cell_size(level);
    WindowPos position = {level, (int)lroundf(box_centre_x(box) / cell) - window->width / 2,
                          (int)lroundf(box_centre_y(box) / cell) - window->height / 2};
    pyramid_cut(view.pyramid, window, position, tracker->sample);
    return appearance_of(window, tracker->sample);
}

static void apply_answer(Tracker *tracker, const TrackerInput *input, float seconds)
{
    tracker->count = answer_apply(input->answer, pyramid_brightness(input->view.pyramid),
                                  input->usual, tracker->tracks, tracker->count, MAX_TRACKS,
                                  tracker->gains, tracker->assignment_scratch);
    for (Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        track->few_frames = seconds >= SLOW_FRAME_SECONDS;
        if (!teacher_leads(&track->teacher) || track->teacher.hit_age > 0)
            continue;
        Appearance seen = appearance_at(tracker, input->view, kalman_box(&track->kalman));
        bool first = track->hits == 0 && track->teacher.hits == 1;
        appearance_blend(&track->appearance, &seen, first ? 1 : TEACHER_APPEARANCE_RATE);
    }
}

static void time_stillness(Tracker *tracker, const Background *recent, float seconds)
{
    for (Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        bool still = background_change(recent, kalman_box(&track->kalman)) < STILL_CHANGE;
        track->still_seconds = still ? track->still_seconds + seconds : 0;
    }
}

static void update_followers(Tracker *tracker, const TrackerInput *input)
{
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (pyramid_view_has_levels(input->view) && track_is_confirmed(track) &&
            track->observation != UNASSIGNED)
            follower_pool_remember(tracker->followers, track->id, input->view,
                                   kalman_box(&track->kalman), input->seconds);
    }
}

static Track *reidentify(Tracker *tracker, const Track *tentative)
{
    Track *best = NULL;
    float most = 0;
    for (Track *lost = tracker->tracks; lost < tracker->tracks + tracker->count; lost++) {
        float gain = track_reid_gain(lost, tentative);
        if (gain > most) {
            most = gain;
            best = lost;
        }
    }
    return best;
}

static bool is_alone(const Tracker *tracker, const Track *tentative)
{
    Box box = kalman_box(&tentative->kalman);
    for (const Track *other = tracker->tracks; other < tracker->tracks + tracker->count; other++) {
        if (track_is_confirmed(other) && teacher_holds(&other->teacher) &&
            box_overlap(box, kalman_box(&other->kalman)) > 0)
            return false;
    }
    return !tentative->in_crowd;
}

static void confirm(Tracker *tracker, const TrackerInput *input)
{
    for (Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (track_is_confirmed(track) ||
            !track_can_be_confirmed(track, !input->teacher_answers, is_alone(tracker, track)))
            continue;
        Track *lost = reidentify(tracker, track);
        if (lost) {
            track->id = lost->id;
            track->displacement = fmaxf(track->displacement, lost->displacement);
            *lost = (Track){.id = NO_TRACK};
        } else {
            track->id = tracker->last_id = tracker->last_id % INT_MAX + 1;
        }
    }
}

static void start_tracks(Tracker *tracker, const TrackerInput *input)
{
    for (int o = 0; o < input->count && tracker->count < MAX_TRACKS; o++) {
        const Observation *seen = &input->observations[o];
        if (!tracker->matched[o] && seen->score + fmaxf(seen->prior, 0) >= BIRTH_SCORE) {
            tracker->tracks[tracker->count] = track_start(seen, label_of(tracker, seen));
            tracker->tracks[tracker->count++].observation = o;
            tracker->matched[o] = true;
        }
    }
}

int detections_insert(Detection list[MAX_DETECTIONS], int count, Detection added)
{
    if (count < MAX_DETECTIONS)
        count++;
    else if (list[count - 1].confidence >= added.confidence)
        return count;

    int at = count - 1;
    for (; at > 0 && list[at - 1].confidence < added.confidence; at--)
        list[at] = list[at - 1];
    list[at] = added;
    return count;
}

/* Whether a track that the cascade has not just seen lies within a larger one, or on a more
 * confident one, which either hides it or is the same object. */
static bool is_covered(const Tracker *tracker, const Track *track)
{
    Box box = kalman_box(&track->kalman);
    if (!teacher_leads(&track->teacher) || track->observation != UNASSIGNED)
        return false;
    for (const Track *other = tracker->tracks; other < tracker->tracks + tracker->count; other++) {
        Box around = kalman_box(&other->kalman);
        if (other == track || other->label != track->label || !track_is_confirmed(other) ||
            !teacher_holds(&other->teacher))
            continue;
        if (box_iou(box, around) > COVERED_IOU
                ? track_confidence(other) > track_confidence(track)
                : box_area(around) > box_area(box) &&
                      box_overlap(box, around) > COVERED_SHARE * box_area(box))
            return true;
    }
    return false;
}

/* Learned cascades of several shapes can start two tracks on one object. The duplicate is the one
 * that has gone unseen, or else the weaker. */
static bool is_duplicate(const Tracker *tracker, const Track *track)
{
    if (teacher_leads(&track->teacher))
        return false;
    Box box = kalman_box(&track->kalman);
    for (const Track *other = tracker->tracks; other < tracker->tracks + tracker->count; other++) {
        if (other->observation == UNASSIGNED || other->label != track->label ||
            !(track->any_pose || other->any_pose) || !track_is_confirmed(other))
            continue;
        Box seen = kalman_box(&other->kalman);
        float share = box_overlap(box, seen) / fminf(box_area(box), box_area(seen));
        bool unseen = track->observation == UNASSIGNED;
        if ((unseen || track_confidence(track) < track_confidence(other)) &&
            share > (unseen || track->learned ? DUPLICATE_SHARE : DUPLICATE_SEEN_SHARE))
            return true;
    }
    return false;
}

static int report(const Tracker *tracker, const TrackerInput *input, Detection *detections)
{
    int count = 0;
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (!is_present(tracker, track))
            continue;
        float log_odds = track_confidence(track) -
                         (is_covered(tracker, track) ? COVERED_PENALTY : 0) -
                         (is_duplicate(tracker, track) ? DUPLICATE_PENALTY : 0);
        Detection tracked = {track_reported_box(track), logistic(log_odds), track->id,
                             track->label};
        if (track->learned) /* as the teacher's, its box is of what can be seen */
            tracked.box = box_intersection(tracked.box,
                                           (Box){0, 0, (float)input->width, (float)input->height});
        count = detections_insert(detections, count, tracked);
    }
    for (int o = 0; o < input->count; o++) {
        if (tracker->matched[o])
            continue;
        const Observation *seen = &input->observations[o];
        float log_odds = observation_log_odds(seen) - FIRST_HIT_PENALTY;
        Detection untracked = {seen->box, logistic(log_odds), NO_TRACK, label_of(tracker, seen)};
        count = detections_insert(detections, count, untracked);
    }
    return count;
}

int tracker_step(Tracker *tracker, const TrackerInput *input, Detection detections[MAX_DETECTIONS])
{
    float seconds = advance(tracker, input);
    match(tracker, input, seconds);
    crowd_update(&tracker->crowd, tracker->tracks, tracker->count, seconds);
    follow_or_coast(tracker, input, seconds);
    if (input->answer)
        apply_answer(tracker, input, seconds);
    confirm(tracker, input);
    if (input->recent)
        time_stillness(tracker, input->recent, seconds);
    update_followers(tracker, input);
    remove_expired(tracker);
    start_tracks(tracker, input);
    return report(tracker, input, detections);
}

static float search_radius(const Kalman *kalman, int axis)
{
    return fminf(SEARCH_DEVIATIONS * kalman_deviation(kalman, axis),
                 MAX_SEARCH_RADIUS * kalman_box(kalman).h);
}

int tracker_predict(const Tracker *tracker, double seconds, TrackPrediction predictions[MAX_TRACKS])
{
    int count = 0;
    for (int t = 0; t < tracker->count; t++) {
        Track track = tracker->tracks[t];
        track_advance(&track, (float)(seconds - tracker->seconds));
        if (!track_is_active(&track) || track.hits == 0)
            continue;
        predictions[count++] =
            (TrackPrediction){kalman_box(&track.kalman), search_radius(&track.kalman, ACROSS),
                              search_radius(&track.kalman, DOWN), expf(SIZE_GATE)};
    }
    return count;
}

void tracker_note_query(Tracker *tracker)
{
    for (Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        track->teacher.asked = true;
        track->teacher.asked_box = kalman_box(&track->kalman);
    }
}

const Track *tracker_owner(const Tracker *tracker, int observation)
{
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (track->observation == observation)
            return track;
    }
    return NULL;
}

const Track *tracker_tracks(const Tracker *tracker, int *count)
{
    *count = tracker->count;
    return tracker->tracks;
}
