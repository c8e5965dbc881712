#include "tracker/tracker.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "learner/assignment.h"
#include "tracker/bridge.h"
#include "tracker/tuning.h"

struct Tracker {
    Track tracks[MAX_TRACKS];
    int count;
    int last_id;
    double seconds;
    int width, height;
    Bridge *bridge;

    /* Of the present frame. */
    float gains[MAX_TRACKS * SCANNER_MAX_FINDS];
    bool taken[SCANNER_MAX_FINDS];
    void *assignment_scratch;
};

Tracker *tracker_new(const Model *model)
{
    Tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->assignment_scratch = malloc(assignment_scratch_size(MAX_TRACKS, SCANNER_MAX_FINDS));
    tracker->bridge = bridge_new(model);
    if (tracker->assignment_scratch && tracker->bridge)
        return tracker;
    tracker_free(tracker);
    return NULL;
}

void tracker_free(Tracker *tracker)
{
    if (!tracker)
        return;
    bridge_free(tracker->bridge);
    free(tracker->assignment_scratch);
    free(tracker);
}

static bool is_forgotten(const Track *track)
{
    if (track->sightings == 0)
        return true;
    return track_is_confirmed(track) ? track->unseen > MEMORY_SECONDS
                                     : track->unseen > STRANGER_SECONDS;
}

static void forget(Tracker *tracker)
{
    int kept = 0;
    for (int t = 0; t < tracker->count; t++) {
        if (!is_forgotten(&tracker->tracks[t]))
            tracker->tracks[kept++] = tracker->tracks[t];
    }
    tracker->count = kept;
}

/* Returns the seconds since the last frame. Boxes mean nothing in a picture of another size. */
static float advance(Tracker *tracker, const Scene *scene)
{
    float seconds = (float)(scene->seconds - tracker->seconds);
    if (scene->width != tracker->width || scene->height != tracker->height ||
        seconds > MEMORY_SECONDS)
        tracker->count = 0;
    tracker->seconds = scene->seconds;
    tracker->width = scene->width;
    tracker->height = scene->height;
    for (int t = 0; t < tracker->count; t++)
        track_advance(&tracker->tracks[t], seconds);
    return seconds;
}

static void match(Tracker *tracker, const Scene *scene, float seconds)
{
    int matches[MAX_TRACKS];
    float *gain = tracker->gains;
    for (int t = 0; t < tracker->count; t++) {
        for (int o = 0; o < scene->count; o++)
            *gain++ = track_match_gain(&tracker->tracks[t], &scene->observations[o]);
    }
    assign(tracker->gains, tracker->count, scene->count, matches, tracker->assignment_scratch);

    for (int o = 0; o < scene->count; o++)
        tracker->taken[o] = false;
    for (int t = 0; t < tracker->count; t++) {
        int o = tracker->tracks[t].observation = matches[t];
        if (o != UNASSIGNED) {
            track_see(&tracker->tracks[t], &scene->observations[o], seconds);
            tracker->taken[o] = true;
        }
    }
}

/* The largest share of the box that a confirmed track in plain view covers. */
static float hidden_share(const Tracker *tracker, Box box)
{
    float most = 0;
    for (int t = 0; t < tracker->count; t++) {
        const Track *other = &tracker->tracks[t];
        if (other->observation != UNASSIGNED && track_is_confirmed(other))
            most = fmaxf(most, box_overlap(box, motion_box(&other->motion)));
    }
    return most / box_area(box);
}

/* Someone who vanishes at the edge of the picture has left it. */
static bool is_present(const Tracker *tracker, const Track *track)
{
    if (track->observation != UNASSIGNED)
        return true;
    Box box = motion_box(&track->motion);
    Box picture = {0, 0, (float)tracker->width, (float)tracker->height};
    return track_is_confirmed(track) && track->unseen <= COAST_SECONDS &&
           box_overlap(box, picture) > EXIT_SHARE * box_area(box);
}

static void bridge_or_coast(Tracker *tracker, const Scene *scene, float seconds)
{
    int searches = scanned_has_levels(scene->scanned) ? BRIDGES_PER_FRAME : 0;
    for (int t = 0; t < tracker->count; t++) {
        Track *track = &tracker->tracks[t];
        if (track->observation != UNASSIGNED)
            continue;
        Box box = motion_box(&track->motion);
        float hidden = hidden_share(tracker, box);
        bool worth_a_look =
            hidden < BRIDGE_HIDDEN && track->unseen <= BRIDGE_SECONDS && is_present(tracker, track);
        if (worth_a_look && searches-- > 0 &&
            bridge_search(tracker->bridge, track->id, scene->scanned, &box) &&
            motion_surprise(&track->motion, box) < BRIDGE_SURPRISE)
            track_follow(track, box, seconds);
        else
            track_miss(track, hidden, seconds);
    }
}

static void teach_followers(Tracker *tracker, const Scene *scene)
{
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (scanned_has_levels(scene->scanned) && track_is_confirmed(track) &&
            track->observation != UNASSIGNED)
            bridge_remember(tracker->bridge, track->id, scene->scanned, motion_box(&track->motion),
                            scene->seconds);
    }
}

static Track *best_rejoin(Tracker *tracker, const Track *newcomer)
{
    Track *best = NULL;
    float most = 0;
    for (Track *lost = tracker->tracks; lost < tracker->tracks + tracker->count; lost++) {
        float gain = track_rejoin_gain(lost, newcomer);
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
        if (track_is_confirmed(track) || !track_deserves_id(track))
            continue;
        Track *lost = best_rejoin(tracker, track);
        if (lost) {
            track->id = lost->id;
            track->journey = fmaxf(track->journey, lost->journey);
            *lost = (Track){.id = NO_TRACK};
        } else {
            track->id = tracker->last_id = tracker->last_id % INT_MAX + 1;
        }
    }
}

static void welcome(Tracker *tracker, const Scene *scene)
{
    for (int o = 0; o < scene->count && tracker->count < MAX_TRACKS; o++) {
        const Observation *seen = &scene->observations[o];
        if (!tracker->taken[o] && seen->strength + fmaxf(seen->favour, 0) >= BIRTH_STRENGTH) {
            tracker->tracks[tracker->count] = track_start(seen);
            tracker->tracks[tracker->count++].observation = o;
            tracker->taken[o] = true;
        }
    }
}

static void report(const Tracker *tracker, const Scene *scene, Detections *detections)
{
    detections->count = 0;
    for (const Track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (is_present(tracker, track))
            detections_add(detections, motion_box(&track->motion), track_confidence(track),
                           track->id);
    }
    for (int o = 0; o < scene->count; o++) {
        const Observation *stray = &scene->observations[o];
        if (!tracker->taken[o])
            detections_add(detections, stray->box, observation_odds(stray) - NEWCOMER_DOUBT,
                           NO_TRACK);
    }
}

void tracker_step(Tracker *tracker, const Scene *scene, Detections *detections)
{
    float seconds = advance(tracker, scene);
    match(tracker, scene, seconds);
    bridge_or_coast(tracker, scene, seconds);
    confirm(tracker);
    teach_followers(tracker, scene);
    forget(tracker);
    welcome(tracker, scene);
    report(tracker, scene, detections);
}

static float reach(const Motion *motion, int which)
{
    return fminf(EXPECTED_DEVIATIONS * motion_deviation(motion, which),
                 EXPECTED_REACH * motion_box(motion).h);
}

int tracker_expect(const Tracker *tracker, double seconds, Expectation expectations[MAX_TRACKS])
{
    int count = 0;
    for (int t = 0; t < tracker->count; t++) {
        Track track = tracker->tracks[t];
        track_advance(&track, (float)(seconds - tracker->seconds));
        if (track.unseen > COAST_SECONDS)
            continue;
        expectations[count++] =
            (Expectation){motion_box(&track.motion), reach(&track.motion, ACROSS),
                          reach(&track.motion, DOWN), expf(SIZE_GATE)};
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
