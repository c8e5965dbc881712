#include "tracker/witness.h"

/* Shares of a find's middle that differ from the background. */
static const float MOVING_CHANGE = 0.3F;
static const float STILL_CHANGE = 0.1F;

/* Log odds. A find this strong has a box to rely on, and is never taken for background. */
static const float CLEAR = 3;

static float change_of(const Silhouette *silhouette)
{
    int sum = 0;
    for (int band = 0; band < SILHOUETTE_BANDS; band++)
        sum += silhouette->changed[band];
    return (float)sum / (SILHOUETTE_BANDS * UINT8_MAX);
}

/* A confirmed track that never moved may be a poster, or someone who was there from the start. */
static Verdict verdict_on(const Observation *seen, const Track *track)
{
    float change = change_of(&seen->silhouette);
    if (track && track_has_walked(track))
        return change >= MOVING_CHANGE ? VERDICT_OBJECT : VERDICT_AMBIGUOUS;
    bool vouched_for = seen->strength >= CLEAR || (track && track_is_confirmed(track));
    return change < STILL_CHANGE && !vouched_for ? VERDICT_BACKGROUND : VERDICT_AMBIGUOUS;
}

static bool is_whole(Box box, const Scene *scene)
{
    return box.y > 0 && box.y + box.h < (float)scene->height;
}

void witness_testify(const Scenery *scenery, const Tracker *tracker, const Scene *scene,
                     Testimony *testimony)
{
    testimony->exhibit_count = testimony->footprint_count = 0;
    for (int o = 0; scenery->steady && o < scene->count; o++) {
        const Observation *seen = &scene->observations[o];
        const Track *track = tracker_owner(tracker, o);
        Verdict verdict = verdict_on(seen, track);
        testimony->exhibits[testimony->exhibit_count++] =
            (Exhibit){seen->place, seen->silhouette, verdict};
        if (verdict == VERDICT_OBJECT && seen->strength >= CLEAR && is_whole(seen->box, scene))
            testimony->footprints[testimony->footprint_count++] =
                footprint_of(seen->box, scene->width, scene->height);
    }
}

void witness_abstain(const Scene *scene, Testimony *testimony)
{
    testimony->footprint_count = 0;
    testimony->exhibit_count = scene->count;
    for (int o = 0; o < scene->count; o++)
        testimony->exhibits[o] =
            (Exhibit){.place = scene->observations[o].place, .verdict = VERDICT_AMBIGUOUS};
}
