#include "tracker/tracker.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/assignment.h"
#include "base/numbers.h"
#include "tracker/follower_pool.h"
#include "tracker/tuning.h"

struct Tracker {
    Track tracks[MAX_TRACKS];
    int count;
    int last_id;
    double seconds;
    int width, height;
    FollowerPool *followers;

    /* Of the present frame. */
    float gains[MAX_TRACKS * MAX_DETECTIONS];
    bool matched[MAX_DETECTIONS];
    void *assignment_scratch;
};

Tracker *tracker_new(const Model *model)
{
    Tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        return NULL;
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
    if (track->hits == 0)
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

static void match(Tracker *tracker, const TrackerInput *input, float seconds)
{
    int matches[MAX_TRACKS];
    float *gain = tracker->gains;
    for (int t = 0; t < tracker->count; t++) {
        for (int o = 0; o < input->count; o++)
            *gain++ = track_match_gain(&tracker->tracks[t], &input->observations[o]);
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
    return track_is_confirmed(track) && track->unseen <= COAST_SECONDS &&
           box_overlap(box, picture) > EXIT_SHARE * box_area(box);
}

static void follow_or_coast(Tracker *tracker, const TrackerInput *input, float seconds)
{
    int searches = pyramid_view_has_levels(input->view) ? FOLLOWS_PER_FRAME : 0;
    for (int t = 0; t < tracker->count; t++) {
        Track *track = &tracker->tracks[t];
        if (track->observation != UNASSIGNED)
            continue;
        Box box = kalman_box(&track->kalman);
        float occlusion = occlusion_of(tracker, box);
        bool can_follow = occlusion < FOLLOW_MAX_OCCLUSION && track->unseen <= FOLLOW_SECONDS &&
                          is_present(tracker, track);
        if (can_follow && searches-- > 0 &&
            follower_pool_search(tracker->followers, track->id, input->view, &box) &&
            kalman_cost(&track->kalman, box) < FOLLOW_MAX_COST)
            track_follow(track, box, seconds);
        else
            track_miss(track, occlusion, seconds);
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

static void confirm(Tracker *tracker)
{
    for (Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (track_is_confirmed(track) || !track_can_be_confirmed(track))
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
            tracker->tracks[tracker->count] = track_start(seen);
            tracker->tracks[tracker->count++].observation = o;
            tracker->matched[o] = true;
        }
    }
}

int detections_insert(Detection list[MAX_DETECTIONS], int count, Box box, float log_odds, int track)
{
    Detection added = {box, logistic(log_odds), track};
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

static int report(const Tracker *tracker, const TrackerInput *input, Detection *detections)
{
    int count = 0;
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (is_present(tracker, track))
            count = detections_insert(detections, count, kalman_box(&track->kalman),
                                      track_confidence(track), track->id);
    }
    for (int o = 0; o < input->count; o++) {
        const Observation *seen = &input->observations[o];
        if (!tracker->matched[o])
            count = detections_insert(detections, count, seen->box,
                                      observation_log_odds(seen) - FIRST_HIT_PENALTY, NO_TRACK);
    }
    return count;
}

int tracker_step(Tracker *tracker, const TrackerInput *input, Detection detections[MAX_DETECTIONS])
{
    float seconds = advance(tracker, input);
    match(tracker, input, seconds);
    follow_or_coast(tracker, input, seconds);
    confirm(tracker);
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
        if (track.unseen > COAST_SECONDS)
            continue;
        predictions[count++] =
            (TrackPrediction){kalman_box(&track.kalman), search_radius(&track.kalman, ACROSS),
                              search_radius(&track.kalman, DOWN), expf(SIZE_GATE)};
    }
    return count;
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
