#include "tracker/track.h"

#include <math.h>

#include "detector/numbers.h"
#include "tracker/tuning.h"

/* The share of a running mean with this time constant that so many seconds replace. */
static float share_of(float seconds, float time_constant)
{
    return 1 - expf(-seconds / time_constant);
}

Track track_start(const Observation *observation)
{
    return (Track){
        .id = NO_TRACK,
        .motion = motion_start(observation->box),
        .look = observation->look,
        .belief = fminf(observation_odds(observation), BELIEF_CAP) - NEWCOMER_DOUBT,
        .strength = observation_odds(observation),
        .proof = fminf(observation->strength, BELIEF_CAP) - NEWCOMER_DOUBT,
        .sightings = 1,
        .first_box = observation->box,
    };
}

void track_advance(Track *track, float seconds)
{
    motion_predict(&track->motion, seconds);
    track->age += seconds;
    track->unseen += seconds;
}

static void smooth(float *belief, float strength, float seconds)
{
    strength = fminf(strength, BELIEF_CAP);
    float time_constant = strength > *belief ? RISE_SECONDS : FALL_SECONDS;
    *belief += share_of(seconds, time_constant) * (strength - *belief);
}

void track_see(Track *track, const Observation *observation, float seconds)
{
    track->sightings++;
    track->unseen = 0;
    /* Whoever has walked here is not doubted for standing still, or for their size. */
    track->strength = observation_odds(observation);
    if (track_has_walked(track))
        track->strength = fmaxf(track->strength, observation->strength);
    float clarity = logistic(track->strength);
    motion_correct(&track->motion, observation->box, 1 + WEAK_DOUBT * (1 - clarity));

    Box now = motion_box(&track->motion), first = track->first_box;
    float across = now.x + now.w / 2 - (first.x + first.w / 2),
          down = now.y + now.h - (first.y + first.h);
    track->journey = fmaxf(track->journey, hypotf(across, down) / now.h);

    /* Until there has been time to smooth, a plain mean learns faster. */
    float young = 1 / (float)track->sightings;
    look_blend(&track->look, &observation->look,
               clarity * fmaxf(share_of(seconds, LOOK_SECONDS), young));
    smooth(&track->belief, track->strength, seconds);
    smooth(&track->proof, observation->strength, seconds);
}

void track_follow(Track *track, Box box, float seconds)
{
    motion_correct(&track->motion, box, BRIDGE_DOUBT);
    track->strength = fminf(BRIDGE_STRENGTH, track->belief);
    track->belief += share_of(seconds, MISS_SECONDS) * (track->strength - track->belief);
}

void track_miss(Track *track, float hidden, float seconds)
{
    motion_slow(&track->motion, seconds);
    float share = share_of(seconds, MISS_SECONDS * (1 + HIDDEN_PATIENCE * hidden));
    track->belief += share * fminf(MISS_STRENGTH - track->belief, 0);
    track->proof += share * fminf(MISS_STRENGTH - track->proof, 0);
    track->strength = fminf(MISS_STRENGTH * (1 - hidden), track->belief);
}

float track_match_gain(const Track *track, const Observation *observation)
{
    if (track->unseen > COAST_SECONDS ||
        fabsf(logf(observation->box.h / motion_box(&track->motion).h)) > SIZE_GATE)
        return 0;
    float gain = MATCH_ALLOWANCE - (track_is_confirmed(track) ? 0 : STRANGER_PENALTY) +
                 STRENGTH_BONUS * fminf(observation_odds(observation), STRENGTH_CAP) -
                 motion_surprise(&track->motion, observation->box);
    return gain > 0 ? gain - LOOK_PENALTY * look_distance(&track->look, &observation->look) : 0;
}

float track_rejoin_gain(const Track *lost, const Track *newcomer)
{
    if (!track_is_confirmed(lost) || lost->unseen <= newcomer->age)
        return 0;
    return REJOIN_ALLOWANCE - motion_surprise(&lost->motion, motion_box(&newcomer->motion)) -
           REJOIN_LOOK_PENALTY * look_distance(&lost->look, &newcomer->look);
}

bool track_deserves_id(const Track *track)
{
    return track->sightings >= CONFIRM_SIGHTINGS && track->age >= CONFIRM_SECONDS &&
           track->proof >= CONFIRM_BELIEF;
}

bool track_has_walked(const Track *track)
{
    return track_is_confirmed(track) && track->journey >= JOURNEY;
}

float track_confidence(const Track *track)
{
    return track->belief + PRESENT_SHARE * (track->strength - track->belief) +
           (track_is_confirmed(track) ? CONFIRMED_BONUS : 0);
}
