/* One object through time: its motion, its look, and how much the tracker believes in it. */
#pragma once

#include <stdbool.h>

#include "detector/pyramid.h"
#include "learner/scene/foreground_prior.h"
#include "tracker/appearance.h"
#include "tracker/kalman.h"

/* One of the detector's finds in the present frame. */
typedef struct {
    Box box;
    float score; /* log odds, by its appearance */
    Appearance appearance;
    WindowPos place; /* of its best window */
    Foreground foreground;
    bool forced; /* the operator said that it is an object */
    float prior; /* the log odds that scene model of the scene adds */
} Observation;

typedef struct {
    int id; /* NO_TRACK until it is confirmed */
    Kalman kalman;
    Appearance appearance;
    float smoothed_score;   /* smoothed strength */
    float score;            /* in the present frame */
    float appearance_score; /* as belief, but by appearance alone: motion would make a deer a person
                             */
    int sightings;
    int observation; /* its index in the present frame, or below zero */
    Box first_box;
    float displacement; /* the furthest that it has been seen from there, in its heights */
    float age, unseen;  /* seconds since its first sighting, and its last */
} Track;

static inline float observation_odds(const Observation *observation)
{
    return observation->score + observation->prior;
}

Track track_start(const Observation *observation);

/* Every frame begins with this, and goes on with one of the next three for the same seconds. */
void track_advance(Track *track, float seconds);

void track_see(Track *track, const Observation *observation, float seconds);

/* The detector missed it, but its follower found it here. */
void track_follow(Track *track, Box box, float seconds);

/* `hidden` is the share of it that someone else covers. */
void track_miss(Track *track, float hidden, float seconds);

/* How well the observation continues it; not above zero if it does not. */
float track_match_gain(const Track *track, const Observation *observation);

/* The same for whether a newcomer is this lost track come back. */
float track_rejoin_gain(const Track *lost, const Track *newcomer);

bool track_deserves_id(const Track *track);

/* Whether it is confirmed, and has gone further than foliage or shadows sway. */
bool track_has_walked(const Track *track);

/* As log odds. */
float track_confidence(const Track *track);

static inline bool track_is_confirmed(const Track *track)
{
    return track->id != NO_TRACK;
}
