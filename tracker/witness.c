#include "tracker/witness.h"

/* Shares of a box that differ from the background. */
static const float MOVING_CHANGE = 0.3F;
static const float STILL_CHANGE = 0.1F;

/* Heights of the object. Foliage and shadows sway less than this. */
static const float JOURNEY = 0.5F;

static bool has_walked(const Track *track)
{
    return track && track_is_confirmed(track) && track->journey >= JOURNEY;
}

/* A confirmed track that never moved may be a poster, or someone who was there from the start. */
static Verdict verdict_on(const Track *track, float change)
{
    if (has_walked(track))
        return change >= MOVING_CHANGE ? VERDICT_OBJECT : VERDICT_AMBIGUOUS;
    bool confirmed = track && track_is_confirmed(track);
    return change < STILL_CHANGE && !confirmed ? VERDICT_BACKGROUND : VERDICT_AMBIGUOUS;
}

int witness_judge(Background *background, const Tracker *tracker, const Scene *scene,
                  Verdict verdicts[SCANNER_MAX_FINDS])
{
    if (!scanned_has_levels(scene->scanned))
        return 0;
    float cell;
    Plane brightness = pyramid_brightness(scene->scanned.pyramid, &cell);
    if (!background_compare(background, &brightness, cell, scene->seconds))
        return -1;

    for (int o = 0; o < scene->count; o++) {
        Box box = scene->observations[o].box;
        const Track *track = tracker_owner(tracker, o);
        verdicts[o] = verdict_on(track, background_change(background, box));
        if (has_walked(track))
            background_hold(background, box);
    }
    background_learn(background, &brightness, scene->seconds);
    return background_is_steady(background, scene->seconds) ? scene->count : 0;
}
