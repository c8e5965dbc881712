#include "learner/scene/perspective.h"

#include "base/numbers.h"

enum {
    CELLS = PERSPECTIVE_ROWS * PERSPECTIVE_COLUMNS,
    LEAST_CELLS = 6,
    REFITS = 5,
};

/* Height samples in a cell: below the first it is dropped, with the second it counts in full, and
 * it remembers the third. */
static const float FORGOTTEN_MASS = 0.5F, FULL_MASS = 8, MEMORY = 100;

/* In the log of a height. A cell this far off the plane counts half in the next fit. */
static const float OUTLIER = 0.1F;

/* Likewise: how objects of a class differ, and the further misfit that costs the whole penalty. */
static const float VARIETY = 0.15F, RAMP = 0.25F;

/* Log odds. Children are common and giants are not. */
static const float TALL_PENALTY = 3, SHORT_PENALTY = 1.5F;

/* As if the cells had this much more variance, with no slope. Few cameras lean sideways. */
static const float RIDGE_ACROSS = 0.05F, RIDGE_DOWN = 1e-5F;

static const float LEAST_HEIGHT = 1e-3F; /* above the horizon */

HeightSample height_sample_of(Box box, int width, int height)
{
    return (HeightSample){(box.x + box.w / 2) / (float)width, (box.y + box.h) / (float)height,
                          box.h / (float)height};
}

static void update_mean(HeightSample *mean, HeightSample sample, float share)
{
    mean->x += share * (sample.x - mean->x);
    mean->y += share * (sample.y - mean->y);
    mean->height += share * (sample.height - mean->height);
}

void perspective_add(Perspective *perspective, HeightSample sample)
{
    int x = clamp_int((int)(sample.x * PERSPECTIVE_COLUMNS), 0, PERSPECTIVE_COLUMNS - 1);
    int y = clamp_int((int)(sample.y * PERSPECTIVE_ROWS), 0, PERSPECTIVE_ROWS - 1);
    HeightCell *cell = &perspective->cells[y * PERSPECTIVE_COLUMNS + x];
    cell->mass = fminf(cell->mass + 1, MEMORY);
    update_mean(&cell->mean, sample, 1 / cell->mass);
}

void perspective_decay(Perspective *perspective, float share)
{
    for (HeightCell *cell = perspective->cells; cell < perspective->cells + CELLS; cell++)
        cell->mass = cell->mass * share >= FORGOTTEN_MASS ? cell->mass * share : 0;
}

float perspective_misfit(const Perspective *perspective, HeightSample sample)
{
    float expected = perspective_height(perspective, sample.x, sample.y);
    return logf(sample.height / fmaxf(expected, LEAST_HEIGHT));
}

static float weight_of(const Perspective *perspective, const HeightCell *cell)
{
    if (cell->mass == 0)
        return 0;
    float off = perspective_is_known(perspective)
                    ? perspective_misfit(perspective, cell->mean) / OUTLIER
                    : 0;
    return fminf(cell->mass, FULL_MASS) / (1 + off * off) / (cell->mean.height * cell->mean.height);
}

/* Least squares, about the weighted mean of the cells. */
static void fit_plane(Perspective *perspective, const float weights[CELLS])
{
    float total = 0;
    HeightSample centre = {0};
    for (int s = 0; s < CELLS; s++) {
        total += weights[s];
        if (weights[s] > 0)
            update_mean(&centre, perspective->cells[s].mean, weights[s] / total);
    }

    float xx = RIDGE_ACROSS, yy = RIDGE_DOWN, xy = 0, xh = 0, yh = 0;
    for (int s = 0; s < CELLS; s++) {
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

static float mean_misfit(const Perspective *perspective, const float weights[CELLS])
{
    float misfit = 0;
    int count = 0;
    for (int s = 0; s < CELLS; s++) {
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
    float weights[CELLS];
    for (int s = 0; s < CELLS; s++)
        weights[s] = weight_of(perspective, &perspective->cells[s]);
    fit_plane(perspective, weights);
    perspective->tolerance = VARIETY + mean_misfit(perspective, weights);
}

void perspective_fit(Perspective *perspective)
{
    int visited = 0;
    for (int s = 0; s < CELLS; s++)
        visited += perspective->cells[s].mass > 0;
    perspective->tolerance = 0;
    for (int round = 0; visited >= LEAST_CELLS && round < REFITS; round++)
        refit(perspective);
}

bool perspective_allows(const Perspective *perspective, HeightSample sample)
{
    return perspective_log_odds(perspective, sample) == 0;
}

bool perspective_rules_out(const Perspective *perspective, HeightSample sample)
{
    return fabsf(perspective_misfit(perspective, sample)) >= perspective->tolerance + RAMP;
}

float perspective_log_odds(const Perspective *perspective, HeightSample sample)
{
    if (!perspective_is_known(perspective))
        return 0;
    float misfit = perspective_misfit(perspective, sample);
    float excess = clamp_float((fabsf(misfit) - perspective->tolerance) / RAMP, 0, 1);
    return -excess * (misfit > 0 ? TALL_PENALTY : SHORT_PENALTY);
}

bool perspective_is_valid(const Perspective *perspective)
{
    bool valid = isfinite(perspective->base + perspective->across + perspective->down +
                          perspective->tolerance);
    for (const HeightCell *cell = perspective->cells; cell < perspective->cells + CELLS; cell++) {
        valid = valid &&
                fabsf(cell->mean.x) + fabsf(cell->mean.y) + fabsf(cell->mean.height) < 10 &&
                (cell->mass == 0 ||
                 (cell->mass > 0 && cell->mass <= MEMORY && cell->mean.height >= LEAST_HEIGHT));
    }
    return valid;
}
