#include "tracker/track.h"

#include <math.h>

#include "base/numbers.h"
#include "tracker/tuning.h"

/* The share of a running mean with this time constant that so many seconds replace. */
static float smoothing_rate(float seconds, float time_constant)
{
    return 1 - expf(-seconds / time_constant);
}

Track track_start(const Observation *observation)
{
    return (Track){
        .id = NO_TRACK,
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

void track_advance(Track *track, float seconds)
{
    kalman_predict(&track->kalman, seconds);
    track->age += seconds;
    track->unseen += seconds;
}

static void smooth(float *smoothed_score, float score, float seconds)
{
    score = fminf(score, SMOOTHED_CAP);
    float time_constant = score > *smoothed_score ? RISE_SECONDS : FALL_SECONDS;
    *smoothed_score += smoothing_rate(seconds, time_constant) * (score - *smoothed_score);
}

void track_hit(Track *track, const Observation *observation, float seconds)
{
    track->hits++;
    track->unseen = 0;
    /* A track that has moved takes no penalty for standing still, or for its size. */
    track->score = observation_log_odds(observation);
    if (track_has_moved(track))
        track->score = fmaxf(track->score, observation->score);
    float probability = logistic(track->score);
    kalman_correct(&track->kalman, observation->box, 1 + WEAK_NOISE_SCALE * (1 - probability));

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

float track_match_gain(const Track *track, const Observation *observation)
{
    if (track->unseen > COAST_SECONDS ||
        fabsf(logf(observation->box.h / kalman_box(&track->kalman).h)) > SIZE_GATE)
        return 0;
    float gain = MATCH_BASE_GAIN - (track_is_confirmed(track) ? 0 : TENTATIVE_PENALTY) +
                 SCORE_BONUS * fminf(observation_log_odds(observation), SCORE_CAP) -
                 kalman_cost(&track->kalman, observation->box);
    return gain > 0 ? gain - APPEARANCE_PENALTY *
                                 appearance_distance(&track->appearance, &observation->appearance)
                    : 0;
}

float track_reid_gain(const Track *lost, const Track *tentative)
{
    if (!track_is_confirmed(lost) || lost->unseen <= tentative->age)
        return 0;
    return REID_BASE_GAIN - kalman_cost(&lost->kalman, kalman_box(&tentative->kalman)) -
           REID_APPEARANCE_PENALTY * appearance_distance(&lost->appearance, &tentative->appearance);
}

bool track_can_be_confirmed(const Track *track)
{
    return track->hits >= CONFIRM_HITS && track->age >= CONFIRM_SECONDS &&
           track->appearance_score >= CONFIRM_SCORE;
}

bool track_has_moved(const Track *track)
{
    return track_is_confirmed(track) && track->displacement >= MIN_DISPLACEMENT;
}

float track_confidence(const Track *track)
{
    return track->smoothed_score + PRESENT_SHARE * (track->score - track->smoothed_score) +
           (track_is_confirmed(track) ? CONFIRMED_BONUS : 0);
}
