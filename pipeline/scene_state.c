#include "pipeline/scene_state.h"

#include "base/assignment.h"
#include "base/numbers.h"

static const float UPHEAVAL = 0.45F; /* a crowd close to the camera changes less of the picture */
static const double SETTLING_SECONDS = 1;

/* The background's pace. After an upheaval it hurries, to shed the old view and whoever was in the
 * first picture; later a passer-by barely dents it. */
static const double HURRIED_PACE = 4, PACE = 1, HURRIED_SECONDS = 3;

/* The weight of one height sample in the trust, and the trust at which the perspective counts. */
static const float TRUST_STEP = 0.05F, ENOUGH_TRUST = 0.5F;

/* No more than confirmation gives a track. So of those who never move, only someone too faint to be
 * confirmed is lost, and they cannot be told from a bush. */
static const float MOST_DISFAVOUR = 2;

/* A wrong size counts in full against a find with this share of its surroundings changed. One that
 * moves on its own is no part of someone else, and is let be. */
static const float CROWDED = 0.15F;

/* The middle of a box, in its widths and heights. Its sides are mostly background anyway. */
static const float CORE_WIDTH = 0.6F, MARGIN_ACROSS = 0.5F, MARGIN_DOWN = 0.2F;

void scene_state_clear(SceneState *scene_state)
{
    background_clear(&scene_state->background);
}

bool scene_state_begin(SceneState *scene_state, const Brightness *brightness, double seconds)
{
    if (!background_compare(&scene_state->background, brightness, seconds))
        return false;
    scene_state->upset = fmax(scene_state->upset, scene_state->background.started);
    if (scene_state->background.changed >= UPHEAVAL)
        scene_state->upset = seconds;
    scene_state->steady = seconds - scene_state->upset >= SETTLING_SECONDS;
    if (!scene_state->steady)
        scene_state->trust = 0;
    return true;
}

const Perspective *scene_state_perspective(const SceneState *scene_state,
                                           const SceneModel *scene_model)
{
    bool holds =
        scene_state->trust >= ENOUGH_TRUST && perspective_is_known(&scene_model->perspective);
    return holds ? &scene_model->perspective : NULL;
}

static uint8_t to_byte(float share)
{
    return (uint8_t)(share * UINT8_MAX + 0.5F);
}

Foreground scene_state_foreground(const SceneState *scene_state, Box box)
{
    const Background *background = &scene_state->background;
    Foreground foreground;
    float height = box.h / FOREGROUND_BANDS;
    for (int b = 0; b < FOREGROUND_BANDS; b++) {
        Box band = {box.x + box.w * (1 - CORE_WIDTH) / 2, box.y + height * (float)b,
                    box.w * CORE_WIDTH, height};
        foreground.changed[b] = to_byte(background_change(background, band));
    }

    Cells inner = background_cells(background, box);
    Cells outer = background_cells(
        background, (Box){box.x - box.w * MARGIN_ACROSS, box.y - box.h * MARGIN_DOWN,
                          box.w * (1 + 2 * MARGIN_ACROSS), box.h * (1 + 2 * MARGIN_DOWN)});
    int around = background_count(background, outer) - background_count(background, inner);
    foreground.changed[FOREGROUND_BANDS] =
        to_byte((float)around / (float)max_int(cells_area(outer) - cells_area(inner), 1));
    return foreground;
}

float scene_state_favour(const SceneState *scene_state, const SceneModel *scene_model, Light light,
                         const TrackerInput *input, const Observation *observation)
{
    if (!scene_state->steady || observation->forced)
        return 0;
    float prior =
        observation->prior + foreground_prior_log_odds(&scene_model->in[light].foreground_prior,
                                                       &observation->foreground);
    const Perspective *perspective = scene_state_perspective(scene_state, scene_model);
    if (perspective) {
        HeightSample height_sample =
            height_sample_of(observation->box, input->width, input->height);
        float around = (float)observation->foreground.changed[FOREGROUND_BANDS] / UINT8_MAX;
        prior += perspective_log_odds(perspective, height_sample) * fminf(around / CROWDED, 1);
    }
    return fmaxf(prior, -MOST_DISFAVOUR);
}

void scene_state_check(SceneState *scene_state, const Perspective *perspective,
                       HeightSample height_sample)
{
    scene_state->trust +=
        TRUST_STEP * ((float)perspective_allows(perspective, height_sample) - scene_state->trust);
}

void scene_state_end(SceneState *scene_state, const Brightness *brightness, const Tracker *tracker,
                     double seconds)
{
    int count;
    const Track *tracks = tracker_tracks(tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        if (track_has_walked(track) && track->observation != UNASSIGNED)
            background_hold(&scene_state->background, kalman_box(&track->kalman));
    }
    background_learn(&scene_state->background, brightness, seconds,
                     seconds - scene_state->upset < HURRIED_SECONDS ? HURRIED_PACE : PACE);
}

enum { POINTS = 16 }; /* that are measured each way */

/* Levels of mean luma, and of the chroma's deviation about its mean: an infrared picture may have
 * a tint. Day comes back at DAWN times these. */
static const float DARK = 52, COLOURLESS = 0.8F, DAWN = 1.3F;

typedef struct {
    float mean, variance;
} Moments;

static Moments measure(const Plane *plane)
{
    int sum = 0, squares = 0;
    for (int y = 0; y < POINTS; y++) {
        const uint8_t *row = plane_row(plane, (2 * y + 1) * plane->height / (2 * POINTS));
        for (int x = 0; x < POINTS; x++) {
            int value = row[(2 * x + 1) * plane->width / (2 * POINTS)];
            sum += value;
            squares += value * value;
        }
    }
    float mean = (float)sum / (POINTS * POINTS);
    return (Moments){mean, fmaxf((float)squares / (POINTS * POINTS) - mean * mean, 0)};
}

Light light_of(const Frame *frame, Light before)
{
    float bar = before == LIGHT_NIGHT ? DAWN : 1;
    float colour = sqrtf(measure(&frame->u).variance + measure(&frame->v).variance);
    return measure(&frame->y).mean < bar * DARK || colour < bar * COLOURLESS ? LIGHT_NIGHT
                                                                             : LIGHT_DAY;
}
