/* One tracked object: its motion, appearance and score. It is tentative until it gets an id. */
#pragma once

#include <stdbool.h>

#include "detector/appearance.h"
#include "detector/pyramid.h"
#include "learner/scene/foreground_prior.h"
#include "tracker/kalman.h"
#include "tracker/teacher_evidence.h"

/* A detection in the present frame, with what the tracker needs to know of it. */
typedef struct {
    Box box;
    float score; /* log odds, by its appearance */
    Appearance appearance;
    WindowPos position; /* of its best window */
    Foreground foreground;
    bool forced;       /* the operator said that it is an object */
    float prior;       /* log odds from the scene model */
    bool learned;      /* one of the camera's own cascades found it, and it has no `position` */
    bool agreed;       /* one of them is sure of it too */
    const char *label; /* interned; NULL for the model's */
} Observation;

typedef struct {
    int id; /* NO_TRACK until it is confirmed */
    const char *label;
    Kalman kalman;
    TeacherEvidence teacher;
    bool forced;     /* by its last hit */
    bool learned;    /* one of the camera's own cascades made its last hit */
    bool any_pose;   /* or was sure of that, so the next box may be of another height */
    bool few_frames; /* they come so seldom that it could cross the picture in a few */
    bool in_crowd;   /* of upright people, whom the cascade sees well */
    Appearance appearance;
    float score;            /* log odds in the present frame, with the prior */
    float smoothed_score;   /* its running mean */
    float appearance_score; /* likewise, without the prior: motion would make a deer a person */
    int hits;               /* of the cascade, whose scores those are */
    int observation;        /* its index in the present frame, or below zero */
    Box first_box;
    float displacement;  /* the furthest that it has been seen from there, in its heights */
    float age, unseen;   /* seconds since its first hit, and since its last */
    float still_seconds; /* since the picture last changed in its box */
    float clear_seconds; /* in all, for which it has scored high or been seen to stir */
} Track;

static inline float observation_log_odds(const Observation *observation)
{
    return observation->score + observation->prior;
}

Track track_start(const Observation *observation, const char *label);

/* One that the cascade has not seen. */
Track track_start_unscored(Box box, const char *label);

/* Every frame begins with this, and goes on with one of the next three for the same seconds. */
void track_advance(Track *track, float seconds);

void track_hit(Track *track, const Observation *observation, float seconds);

/* The detector missed it, but its follower found it here. */
void track_follow(Track *track, Box box, float seconds);

/* `occlusion` is the share of it that another track covers. */
void track_miss(Track *track, float occlusion, float seconds);

/* In place of those, for a track that the teacher holds and the cascade missed. */
void track_hold(Track *track, Box box, float seconds);

/* After any of them: the teacher's box, carried to the present frame. */
void track_correct(Track *track, Box box);

/* Whether the teacher's word neither moves it nor changes its confidence. */
bool track_is_left_to_cascade(const Track *track);

/* How well the observation continues it; not above zero if it does not. */
float track_match_gain(const Track *track, const Observation *observation);

/* Likewise, for re-identifying a lost track as this tentative one. */
float track_reid_gain(const Track *lost, const Track *tentative);

/* Unless the teacher is `absent`, the cascade's word needs its consent. It is `alone` if no
 * confirmed track overlaps it, and there is no crowd. */
bool track_can_be_confirmed(const Track *track, bool teacher_absent, bool alone);

/* Whether a detection may still continue it. After that it can only be re-identified. */
bool track_is_active(const Track *track);

/* How much it needs an answer of the teacher: 0 for not at all, and from 1 when one is due. */
float track_urgency(const Track *track, bool moving);

/* Whether the cascade has seen it go further than foliage or shadows sway; and that it is also
 * confirmed. */
bool track_has_travelled(const Track *track);
bool track_has_moved(const Track *track);

/* Whether it has never gone anywhere, and nothing in its box has changed of late. */
bool track_is_motionless(const Track *track);

Box track_reported_box(const Track *track);

/* As log odds. */
float track_confidence(const Track *track);

static inline bool track_is_confirmed(const Track *track)
{
    return track->id != NO_TRACK;
}
