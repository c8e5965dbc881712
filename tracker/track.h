/* One tracked object: its motion, appearance and score. It is tentative until it gets an id. */
#pragma once

#include <stdbool.h>

#include "detector/pyramid.h"
#include "learner/scene/foreground_prior.h"
#include "tracker/appearance.h"
#include "tracker/kalman.h"

/* A detection in the present frame, with what the tracker needs to know of it. */
typedef struct {
    Box box;
    float score; /* log odds, by its appearance */
    Appearance appearance;
    WindowPos position; /* of its best window */
    Foreground foreground;
    bool forced; /* the operator said that it is an object */
    float prior; /* log odds from the scene model */
} Observation;

typedef struct {
    int id; /* NO_TRACK until it is confirmed */
    Kalman kalman;
    Appearance appearance;
    float score;            /* log odds in the present frame, with the prior */
    float smoothed_score;   /* its running mean */
    float appearance_score; /* likewise, without the prior: motion would make a deer a person */
    int hits;
    int observation; /* its index in the present frame, or below zero */
    Box first_box;
    float displacement; /* the furthest that it has been seen from there, in its heights */
    float age, unseen;  /* seconds since its first hit, and since its last */
} Track;

static inline float observation_log_odds(const Observation *observation)
{
    return observation->score + observation->prior;
}

Track track_start(const Observation *observation);

/* Every frame begins with this, and goes on with one of the next three for the same seconds. */
void track_advance(Track *track, float seconds);

void track_hit(Track *track, const Observation *observation, float seconds);

/* The detector missed it, but its follower found it here. */
void track_follow(Track *track, Box box, float seconds);

/* `occlusion` is the share of it that another track covers. */
void track_miss(Track *track, float occlusion, float seconds);

/* How well the observation continues it; not above zero if it does not. */
float track_match_gain(const Track *track, const Observation *observation);

/* Likewise, for re-identifying a lost track as this tentative one. */
float track_reid_gain(const Track *lost, const Track *tentative);

bool track_can_be_confirmed(const Track *track);

/* Whether it is confirmed, and has gone further than foliage or shadows sway. */
bool track_has_moved(const Track *track);

/* As log odds. */
float track_confidence(const Track *track);

static inline bool track_is_confirmed(const Track *track)
{
    return track->id != NO_TRACK;
}
