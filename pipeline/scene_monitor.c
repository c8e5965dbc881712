#include "pipeline/scene_monitor.h"

#include "base/assignment.h"
#include "base/numbers.h"

static const float GLOBAL_CHANGE = 0.45F; /* of the picture; a near crowd changes less */
static const double SETTLING_SECONDS = 1;

/* The background's rate. After a global change it is fast, to lose the old view and whoever was in
 * the first picture; later a passer-by barely affects it. */
static const double FAST_RATE = 4, RATE = 1, FAST_SECONDS = 3;

/* The weight of one height sample in perspective_fit, and the fit from which the prior applies. */
static const float FIT_RATE = 0.05F, MIN_FIT = 0.5F;

/* No more than confirmation gives a track. So of those who never move, only someone too faint to be
 * confirmed is lost, and they cannot be told from a bush. */
static const float MAX_PENALTY = 2;

/* A wrong size counts in full against a detection with this share of its surroundings changed. One
 * that moves on its own is no part of someone else, and takes no penalty. */
static const float CROWDED = 0.15F;

/* With more of it foreground than this, a detection is of someone in front of a static object. */
static const float STATIC_FOREGROUND = 0.3F;

/* For what matches the background, and the camera's own cascades do not take for an object. */
static const float UNCONFIRMED_PENALTY = 4;

/* The middle of a box, in its widths and heights. Its sides are mostly background anyway. */
static const float CORE_WIDTH = 0.6F, MARGIN_ACROSS = 0.5F, MARGIN_DOWN = 0.2F;

void scene_monitor_clear(SceneMonitor *monitor)
{
    background_clear(&monitor->background);
}

bool scene_monitor_begin(SceneMonitor *monitor, const Brightness *brightness, double seconds)
{
    if (!background_compare(&monitor->background, brightness, seconds))
        return false;
    monitor->last_change = fmax(monitor->last_change, monitor->background.started);
    if (monitor->background.changed >= GLOBAL_CHANGE)
        monitor->last_change = seconds;
    monitor->steady = seconds - monitor->last_change >= SETTLING_SECONDS;
    if (!monitor->steady)
        monitor->perspective_fit = 0;
    return true;
}

const Perspective *scene_monitor_perspective(const SceneMonitor *monitor,
                                             const SceneModel *scene_model)
{
    bool holds =
        monitor->perspective_fit >= MIN_FIT && perspective_is_known(&scene_model->perspective);
    return holds ? &scene_model->perspective : NULL;
}

static uint8_t to_byte(float share)
{
    return (uint8_t)(share * UINT8_MAX + 0.5F);
}

Foreground scene_monitor_foreground(const SceneMonitor *monitor, Box box)
{
    const Background *background = &monitor->background;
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

int scene_monitor_drop_static(const SceneMonitor *monitor, const LightModel *light_model,
                              const TrackerInput *input, Observation *observations)
{
    int kept = 0;
    for (Observation *seen = observations; seen < observations + input->count; seen++) {
        Box place = box_scaled(seen->box, 1 / (float)input->width, 1 / (float)input->height);
        float change = background_change(&monitor->background, seen->box);
        if (!seen->forced && static_objects_include(&light_model->static_objects,
                                                    &(StaticObject){place, seen->appearance},
                                                    change > STATIC_FOREGROUND))
            continue;
        if (light_model->learned.count > 0 &&
            !learned_cascades_follow_model(&light_model->learned) && !seen->forced &&
            !seen->learned && !seen->agreed)
            seen->score -= UNCONFIRMED_PENALTY * fmaxf(1 - change / STATIC_FOREGROUND, 0);
        observations[kept++] = *seen;
    }
    return kept;
}

float scene_monitor_prior(const SceneMonitor *monitor, const SceneModel *scene_model, Light light,
                          const TrackerInput *input, const Observation *observation)
{
    if (!monitor->steady || observation->forced || observation->learned)
        return 0;
    float prior =
        observation->prior + foreground_prior_log_odds(&scene_model->in[light].foreground_prior,
                                                       &observation->foreground);
    const Perspective *perspective = scene_monitor_perspective(monitor, scene_model);
    if (perspective) {
        HeightSample sample = height_sample_of(observation->box, input->width, input->height);
        float around = (float)observation->foreground.changed[FOREGROUND_BANDS] / UINT8_MAX;
        prior += perspective_log_odds(perspective, sample) * fminf(around / CROWDED, 1);
    }
    return fmaxf(prior, -MAX_PENALTY);
}

void scene_monitor_fit_perspective(SceneMonitor *monitor, const Perspective *perspective,
                                   HeightSample sample)
{
    monitor->perspective_fit +=
        FIT_RATE * ((float)perspective_allows(perspective, sample) - monitor->perspective_fit);
}

static bool stays_foreground(const Track *track)
{
    const TeacherEvidence *teacher = &track->teacher;
    return (track_has_moved(track) && track->observation != UNASSIGNED) ||
           (track_is_confirmed(track) && teacher_holds(teacher) && teacher_saw_travel(teacher));
}

void scene_monitor_end(SceneMonitor *monitor, const Brightness *brightness, const Tracker *tracker,
                       double seconds)
{
    int count;
    const Track *tracks = tracker_tracks(tracker, &count);
    for (const Track *track = tracks; track < tracks + count; track++) {
        if (stays_foreground(track))
            background_hold(&monitor->background, kalman_box(&track->kalman));
    }
    background_learn(&monitor->background, brightness, seconds,
                     seconds - monitor->last_change < FAST_SECONDS ? FAST_RATE : RATE);
}

/* ---- Day and night ---- */

enum { SAMPLE_POINTS = 16 }; /* each way */

/* Levels of mean luma, and of the chroma's deviation about its mean: an infrared picture may have
 * a tint. Day comes back at HYSTERESIS times these. */
static const float DARK = 52, COLOURLESS = 0.8F, HYSTERESIS = 1.3F;

typedef struct {
    float mean, variance;
} PlaneMoments;

static PlaneMoments measure(const Plane *plane)
{
    int sum = 0, squares = 0;
    for (int y = 0; y < SAMPLE_POINTS; y++) {
        const uint8_t *row = plane_row(plane, (2 * y + 1) * plane->height / (2 * SAMPLE_POINTS));
        for (int x = 0; x < SAMPLE_POINTS; x++) {
            int value = row[(2 * x + 1) * plane->width / (2 * SAMPLE_POINTS)];
            sum += value;
            squares += value * value;
        }
    }
    float mean = (float)sum / (SAMPLE_POINTS * SAMPLE_POINTS);
    return (PlaneMoments){mean,
                          fmaxf((float)squares / (SAMPLE_POINTS * SAMPLE_POINTS) - mean * mean, 0)};
}

Light classify_light(const Frame *frame, Light before)
{
    float factor = before == LIGHT_NIGHT ? HYSTERESIS : 1;
    float colour = sqrtf(measure(&frame->u).variance + measure(&frame->v).variance);
    return measure(&frame->y).mean < factor * DARK || colour < factor * COLOURLESS ? LIGHT_NIGHT
                                                                                   : LIGHT_DAY;
}
