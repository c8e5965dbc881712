#include "learner/scene/perspective.h"

#include "base/numbers.h"

enum {
    SPOTS = PERSPECTIVE_ROWS * PERSPECTIVE_COLUMNS,
    LEAST_SPOTS = 6,
    REFITS = 5,
};

/* Height samples a spot: below the first it is dropped, with the second it counts in full, and it
 * remembers the third. */
static const float FORGOTTEN_MASS = 0.5F, FULL_MASS = 8, MEMORY = 100;

/* In the log of a height. A spot this far off the plane counts half in the next fit. */
static const float OUTLIER = 0.1F;

/* Likewise: how objects of a class differ, and the further misfit that costs the whole penalty. */
static const float VARIETY = 0.15F, RAMP = 0.25F;

/* Log odds. Children are common and giants are not. */
static const float TALL_PENALTY = 3, SHORT_PENALTY = 1.5F;

/* As if the spots had this much more variance, with no slope. Few cameras lean sideways. */
static const float DOUBT_ACROSS = 0.05F, DOUBT_DOWN = 1e-5F;

static const float LEAST_HEIGHT = 1e-3F; /* above the horizon */

HeightSample height_sample_of(Box box, int width, int height)
{
    return (HeightSample){(box.x + box.w / 2) / (float)width, (box.y + box.h) / (float)height,
                          box.h / (float)height};
}

static void approach(HeightSample *mean, HeightSample height_sample, float share)
{
    mean->x += share * (height_sample.x - mean->x);
    mean->y += share * (height_sample.y - mean->y);
    mean->height += share * (height_sample.height - mean->height);
}

void perspective_add(Perspective *perspective, HeightSample height_sample)
{
    int x = clamp_int((int)(height_sample.x * PERSPECTIVE_COLUMNS), 0, PERSPECTIVE_COLUMNS - 1);
    int y = clamp_int((int)(height_sample.y * PERSPECTIVE_ROWS), 0, PERSPECTIVE_ROWS - 1);
    HeightCell *spot = &perspective->cells[y * PERSPECTIVE_COLUMNS + x];
    spot->mass = fminf(spot->mass + 1, MEMORY);
    approach(&spot->mean, height_sample, 1 / spot->mass);
}

void perspective_fade(Perspective *perspective, float share)
{
    for (HeightCell *spot = perspective->cells; spot < perspective->cells + SPOTS; spot++)
        spot->mass = spot->mass * share >= FORGOTTEN_MASS ? spot->mass * share : 0;
}

float perspective_misfit(const Perspective *perspective, HeightSample height_sample)
{
    float expected = perspective_height(perspective, height_sample.x, height_sample.y);
    return logf(height_sample.height / fmaxf(expected, LEAST_HEIGHT));
}

static float weight_of(const Perspective *perspective, const HeightCell *spot)
{
    if (spot->mass == 0)
        return 0;
    float off = perspective_is_known(perspective)
                    ? perspective_misfit(perspective, spot->mean) / OUTLIER
                    : 0;
    return fminf(spot->mass, FULL_MASS) / (1 + off * off) / (spot->mean.height * spot->mean.height);
}

/* Least squares, about the weighted mean of the spots. */
static void fit_plane(Perspective *perspective, const float weights[SPOTS])
{
    float total = 0;
    HeightSample centre = {0};
    for (int s = 0; s < SPOTS; s++) {
        total += weights[s];
        if (weights[s] > 0)
            approach(&centre, perspective->cells[s].mean, weights[s] / total);
    }

    float xx = DOUBT_ACROSS, yy = DOUBT_DOWN, xy = 0, xh = 0, yh = 0;
    for (int s = 0; s < SPOTS; s++) {
        const HeightSample *mean = &perspective->cells[s].mean;
        float x = mean->x - centre.x, y = mean->y - centre.y, h = mean->height - centre.height;
        float share = weights[s] / total;
        xx += share * x * x;
        yy += share * y * y;
        xy += share * x * y;
        xh += share * x * h;
        yh += share * y * h;
    }
    float determinant = xx * yy - xy * xy;
    perspective->across = (xh * yy - yh * xy) / determinant;
    perspective->down = (yh * xx - xh * xy) / determinant;
    perspective->base =
        centre.height - perspective->across * centre.x - perspective->down * centre.y;
}

static float mean_misfit(const Perspective *perspective, const float weights[SPOTS])
{
    float misfit = 0;
    int count = 0;
    for (int s = 0; s < SPOTS; s++) {
        if (weights[s] > 0) {
            misfit += fminf(fabsf(perspective_misfit(perspective, perspective->cells[s].mean)), 1);
            count++;
        }
    }
    return misfit / (float)count;
}

/* One round of reweighted least squares, on relative errors. */
static void refit(Perspective *perspective)
{
    float weights[SPOTS];
    for (int s = 0; s < SPOTS; s++)
        weights[s] = weight_of(perspective, &perspective->cells[s]);
    fit_plane(perspective, weights);
    perspective->tolerance = VARIETY + mean_misfit(perspective, weights);
}

void perspective_fit(Perspective *perspective)
{
    int visited = 0;
    for (int s = 0; s < SPOTS; s++)
        visited += perspective->cells[s].mass > 0;
    perspective->tolerance = 0;
    for (int round = 0; visited >= LEAST_SPOTS && round < REFITS; round++)
        refit(perspective);
}

bool perspective_allows(const Perspective *perspective, HeightSample height_sample)
{
    return perspective_log_odds(perspective, height_sample) == 0;
}

bool perspective_rules_out(const Perspective *perspective, HeightSample height_sample)
{
    return fabsf(perspective_misfit(perspective, height_sample)) >= perspective->tolerance + RAMP;
}

float perspective_log_odds(const Perspective *perspective, HeightSample height_sample)
{
    if (!perspective_is_known(perspective))
        return 0;
    float misfit = perspective_misfit(perspective, height_sample);
    float excess = clamp_float((fabsf(misfit) - perspective->tolerance) / RAMP, 0, 1);
    return -excess * (misfit > 0 ? TALL_PENALTY : SHORT_PENALTY);
}

bool perspective_is_valid(const Perspective *perspective)
{
    bool sound = isfinite(perspective->base + perspective->across + perspective->down +
                          perspective->tolerance);
    for (const HeightCell *spot = perspective->cells; spot < perspective->cells + SPOTS; spot++) {
        sound = sound &&
                fabsf(spot->mean.x) + fabsf(spot->mean.y) + fabsf(spot->mean.height) < 10 &&
                (spot->mass == 0 ||
                 (spot->mass > 0 && spot->mass <= MEMORY && spot->mean.height >= LEAST_HEIGHT));
    }
    return sound;
}
