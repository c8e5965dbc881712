#include "tracker/scenery.h"

#include "detector/numbers.h"
#include "learner/assignment.h"

static const float UPHEAVAL = 0.45F; /* a crowd close to the camera changes less of the picture */
static const double SETTLING_SECONDS = 1;

/* The background's pace. After an upheaval it hurries, to shed the old view and whoever was in the
 * first picture; later a passer-by barely dents it. */
static const double HURRIED_PACE = 4, PACE = 1, HURRIED_SECONDS = 3;

/* The weight of one footprint in the trust, and the trust at which the perspective counts. */
static const float TRUST_STEP = 0.05F, ENOUGH_TRUST = 0.5F;

/* No more than confirmation gives a track. So of those who never move, only someone too faint to be
 * confirmed is lost, and they cannot be told from a bush. */
static const float MOST_DISFAVOUR = 2;

/* A wrong size counts in full against a find with this share of its surroundings changed. One that
 * moves on its own is no part of someone else, and is let be. */
static const float CROWDED = 0.15F;

/* The middle of a box, in its widths and heights. Its sides are mostly background anyway. */
static const float CORE_WIDTH = 0.6F, MARGIN_ACROSS = 0.5F, MARGIN_DOWN = 0.2F;

void scenery_clear(Scenery *scenery)
{
    background_clear(&scenery->background);
}

bool scenery_begin(Scenery *scenery, const Brightness *brightness, double seconds)
{
    if (!background_compare(&scenery->background, brightness, seconds))
        return false;
    scenery->upset = fmax(scenery->upset, scenery->background.started);
    if (scenery->background.changed >= UPHEAVAL)
        scenery->upset = seconds;
    scenery->steady = seconds - scenery->upset >= SETTLING_SECONDS;
    if (!scenery->steady)
        scenery->trust = 0;
    return true;
}

const Perspective *scenery_perspective(const Scenery *scenery, const Knowledge *knowledge)
{
    bool holds = scenery->trust >= ENOUGH_TRUST && perspective_is_known(&knowledge->perspective);
    return holds ? &knowledge->perspective : NULL;
}

static uint8_t to_byte(float share)
{
    return (uint8_t)(share * UINT8_MAX + 0.5F);
}

Silhouette scenery_silhouette(const Scenery *scenery, Box box)
{
    const Background *background = &scenery->background;
    Silhouette silhouette;
    float height = box.h / SILHOUETTE_BANDS;
    for (int b = 0; b < SILHOUETTE_BANDS; b++) {
        Box band = {box.x + box.w * (1 - CORE_WIDTH) / 2, box.y + height * (float)b,
                    box.w * CORE_WIDTH, height};
        silhouette.changed[b] = to_byte(background_change(background, band));
    }

    Cells inner = background_cells(background, box);
    Cells outer = background_cells(
        background, (Box){box.x - box.w * MARGIN_ACROSS, box.y - box.h * MARGIN_DOWN,
                          box.w * (1 + 2 * MARGIN_ACROSS), box.h * (1 + 2 * MARGIN_DOWN)});
    int around = background_count(background, outer) - background_count(background, inner);
    silhouette.changed[SILHOUETTE_BANDS] =
        to_byte((float)around / (float)max_int(cells_area(outer) - cells_area(inner), 1));
    return silhouette;
}

float scenery_favour(const Scenery *scenery, const Knowledge *knowledge, Light light,
                     const Scene *scene, const Observation *observation)
{
    if (!scenery->steady || observation->insisted)
        return 0;
    float favour = observation->favour +
                   silhouettes_judge(&knowledge->in[light].silhouettes, &observation->silhouette);
    const Perspective *perspective = scenery_perspective(scenery, knowledge);
    if (perspective) {
        Footprint footprint = footprint_of(observation->box, scene->width, scene->height);
        float around = (float)observation->silhouette.changed[SILHOUETTE_BANDS] / UINT8_MAX;
        favour += perspective_judge(perspective, footprint) * fminf(around / CROWDED, 1);
    }
    return fmaxf(favour, -MOST_DISFAVOUR);
}

void scenery_check(Scenery *scenery, const Perspective *perspective, Footprint footprint)
{
    scenery->trust +=
        TRUST_STEP * ((float)perspective_allows(perspective, footprint) - scenery->trust);
}

void scenery_end(Scenery *scenery, const Brightness *brightness, const Tracker *tracker,
                 double seconds)
{
    int count;
    const Track *tracks = tracker_tracks(tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        if (track_has_walked(track) && track->observation != UNASSIGNED)
            background_hold(&scenery->background, motion_box(&track->motion));
    }
    background_learn(&scenery->background, brightness, seconds,
                     seconds - scenery->upset < HURRIED_SECONDS ? HURRIED_PACE : PACE);
}
