#include "tracker/crowd.h"

#include "base/numbers.h"

/* A crowd has so many tracks with this smoothed score, and they are this share of the confirmed. */
static const float CROWD_SIZE = 2.4F;
static const float WELL_SEEN_SCORE = 2.5F;
static const float CROWD_SHARE = 0.55F;

/* Time constants, in seconds. */
static const float GATHER_SECONDS = 0.5F;
static const float DISPERSE_SECONDS = 5;

static bool is_well_seen(const Track *track)
{
    return track->smoothed_score > WELL_SEEN_SCORE && !track->learned &&
           !teacher_sees_static_object(&track->teacher);
}

void crowd_update(Crowd *crowd, Track *tracks, int count, float seconds)
{
    float well_seen = 0, confirmed = 0;
    for (const Track *track = tracks; track < tracks + count; track++) {
        well_seen += (float)is_well_seen(track);
        confirmed += (float)(track_is_confirmed(track) && track_confidence(track) > 0);
    }
    float rate =
        smoothing_rate(seconds, well_seen > crowd->well_seen ? GATHER_SECONDS : DISPERSE_SECONDS);
    crowd->well_seen += rate * (well_seen - crowd->well_seen);
    crowd->confirmed += rate * (confirmed - crowd->confirmed);
    for (Track *track = tracks; track < tracks + count; track++)
        track->in_crowd = crowd->well_seen > fmaxf(CROWD_SIZE, CROWD_SHARE * crowd->confirmed);
}
