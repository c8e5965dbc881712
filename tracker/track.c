#include "tracker/track.h"

#include <math.h>

#include "base/numbers.h"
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
        .kalman = kalman_start(observation->box),
        .appearance = observation->appearance,
        .smoothed_score = fminf(observation_odds(observation), SMOOTHED_SCORE_CAP) - NEWCOMER_DOUBT,
        .score = observation_odds(observation),
        .appearance_score = fminf(observation->score, SMOOTHED_SCORE_CAP) - NEWCOMER_DOUBT,
        .sightings = 1,
        .first_box = observation->box,
    };
}

void track_advance(Track *track, float seconds)
{
    kalman_predict(&track->kalman, seconds);
    track->age += seconds;
    track->unseen += seconds;
}

static void smooth(float *smoothed_score, float score, float seconds)
{
    score = fminf(score, SMOOTHED_SCORE_CAP);
    float time_constant = score > *smoothed_score ? RISE_SECONDS : FALL_SECONDS;
    *smoothed_score += share_of(seconds, time_constant) * (score - *smoothed_score);
}

void track_see(Track *track, const Observation *observation, float seconds)
{
    track->sightings++;
    track->unseen = 0;
    /* Whoever has walked here is not doubted for standing still, or for their size. */
    track->score = observation_odds(observation);
    if (track_has_walked(track))
        track->score = fmaxf(track->score, observation->score);
    float clarity = logistic(track->score);
    kalman_correct(&track->kalman, observation->box, 1 + WEAK_DOUBT * (1 - clarity));

    Box now = kalman_box(&track->kalman), first = track->first_box;
    float across = now.x + now.w / 2 - (first.x + first.w / 2),
          down = now.y + now.h - (first.y + first.h);
    track->displacement = fmaxf(track->displacement, hypotf(across, down) / now.h);

    /* Until there has been time to smooth, a plain mean learns faster. */
    float young = 1 / (float)track->sightings;
    appearance_blend(&track->appearance, &observation->appearance,
                     clarity * fmaxf(share_of(seconds, LOOK_SECONDS), young));
    smooth(&track->smoothed_score, track->score, seconds);
    smooth(&track->appearance_score, observation->score, seconds);
}

void track_follow(Track *track, Box box, float seconds)
{
    kalman_correct(&track->kalman, box, BRIDGE_DOUBT);
    track->score = fminf(BRIDGE_SCORE, track->smoothed_score);
    track->smoothed_score +=
        share_of(seconds, MISS_SECONDS) * (track->score - track->smoothed_score);
}

void track_miss(Track *track, float hidden, float seconds)
{
    kalman_damp(&track->kalman, seconds);
    float share = share_of(seconds, MISS_SECONDS * (1 + HIDDEN_PATIENCE * hidden));
    track->smoothed_score += share * fminf(MISS_SCORE - track->smoothed_score, 0);
    track->appearance_score += share * fminf(MISS_SCORE - track->appearance_score, 0);
    track->score = fminf(MISS_SCORE * (1 - hidden), track->smoothed_score);
}

float track_match_gain(const Track *track, const Observation *observation)
{
    if (track->unseen > COAST_SECONDS ||
        fabsf(logf(observation->box.h / kalman_box(&track->kalman).h)) > SIZE_GATE)
        return 0;
    float gain = MATCH_ALLOWANCE - (track_is_confirmed(track) ? 0 : STRANGER_PENALTY) +
                 SCORE_BONUS * fminf(observation_odds(observation), SCORE_CAP) -
                 kalman_cost(&track->kalman, observation->box);
    return gain > 0 ? gain - LOOK_PENALTY *
                                 appearance_distance(&track->appearance, &observation->appearance)
                    : 0;
}

float track_rejoin_gain(const Track *lost, const Track *newcomer)
{
    if (!track_is_confirmed(lost) || lost->unseen <= newcomer->age)
        return 0;
    return REJOIN_ALLOWANCE - kalman_cost(&lost->kalman, kalman_box(&newcomer->kalman)) -
           REJOIN_LOOK_PENALTY * appearance_distance(&lost->appearance, &newcomer->appearance);
}

bool track_deserves_id(const Track *track)
{
    return track->sightings >= CONFIRM_SIGHTINGS && track->age >= CONFIRM_SECONDS &&
           track->appearance_score >= CONFIRM_SMOOTHED_SCORE;
}

bool track_has_walked(const Track *track)
{
    return track_is_confirmed(track) && track->displacement >= JOURNEY;
}

float track_confidence(const Track *track)
{
    return track->smoothed_score + PRESENT_SHARE * (track->score - track->smoothed_score) +
           (track_is_confirmed(track) ? CONFIRMED_BONUS : 0);
}
