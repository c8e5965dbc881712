#include "learner/lda.h"

#include <math.h>
#include <string.h>

#include "detector/numbers.h"

enum { DIMENSIONS = BLOCK_CELLS * ORIENTATIONS, LEVELS = 32, BISECTIONS = 7 };

/* Added to the scatter's diagonal: a share of its mean, and a little for cells that never vary. */
static const float RIDGE = 0.1F, LEAST_VARIANCE = 1e-4F;

typedef float Vector[DIMENSIONS];
typedef float Matrix[DIMENSIONS][DIMENSIONS];

static float dot(const Vector a, const Vector b)
{
    float sums[4] = {0};
    for (int i = 0; i < DIMENSIONS; i += 4) {
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Describes every specimen, less the mean of its side. */
static void centre(const Block *block, const Specimen *specimens, int count, Vector *rows,
                   Vector means[SIDES])
{
    float masses[SIDES] = {1e-9F, 1e-9F};
    memset(means, 0, SIDES * sizeof *means);
    for (int n = 0; n < count; n++) {
        Descriptor h = block_describe(block->corners, specimens[n].patch);
        for (int cell = 0; cell < BLOCK_CELLS; cell++)
            memcpy(&rows[n][cell * ORIENTATIONS], h.of[cell], ORIENTATIONS * sizeof(float));
        masses[specimens[n].side] += specimens[n].weight;
    }
    for (int n = 0; n < count; n++) {
        Side side = specimens[n].side;
        float share = specimens[n].weight / masses[side];
#pragma omp simd
        for (int i = 0; i < DIMENSIONS; i++)
            means[side][i] += share * rows[n][i];
    }
    for (int n = 0; n < count; n++) {
#pragma omp simd
        for (int i = 0; i < DIMENSIONS; i++)
            rows[n][i] -= means[specimens[n].side][i];
    }
}

/* The lower triangle, in 4x4 tiles that stay in registers. */
static void scatter_within(Matrix scatter, const Specimen *specimens, int count, Vector *rows)
{
    for (int top = 0; top < DIMENSIONS; top += 4) {
        for (int left = 0; left <= top; left += 4) {
            float tile[4][4] = {0};
            for (int n = 0; n < count; n++) {
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++) {
                    for (int j = 0; j < 4; j++)
                        tile[i][j] += rows[n][top + i] * (specimens[n].weight * rows[n][left + j]);
                }
            }
            for (int i = 0; i < 4; i++)
                memcpy(&scatter[top + i][left], tile[i], sizeof tile[i]);
        }
    }

    float trace = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        trace += scatter[i][i];
    for (int i = 0; i < DIMENSIONS; i++)
        scatter[i][i] += RIDGE * trace / DIMENSIONS + LEAST_VARIANCE;
}

/* Replaces x by a^-1 x, and a by its Cholesky factor. The ridge keeps a positive definite. */
static void solve(Matrix a, Vector x)
{
    for (int i = 0; i < DIMENSIONS; i++) {
        for (int j = 0; j <= i; j++) {
            float rest = a[i][j];
            for (int k = 0; k < j; k++)
                rest -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrtf(rest) : rest / a[j][j];
        }
        for (int k = 0; k < i; k++)
            x[i] -= a[i][k] * x[k];
        x[i] /= a[i][i];
    }
    for (int i = DIMENSIONS - 1; i >= 0; i--) {
        for (int k = i + 1; k < DIMENSIONS; k++)
            x[i] -= a[k][i] * x[k];
        x[i] /= a[i][i];
    }
}

/* The weight of each side at evenly spaced values of the projection. */
typedef struct {
    float lowest, step;
    float weights[LEVELS][SIDES];
} Spread;

static Spread spread_of(const float *projections, const Specimen *specimens, int count)
{
    float lowest = projections[0], highest = projections[0];
    for (int n = 1; n < count; n++) {
        lowest = projections[n] < lowest ? projections[n] : lowest;
        highest = projections[n] > highest ? projections[n] : highest;
    }
    Spread spread = {.lowest = lowest, .step = (highest - lowest + 1e-3F) / (LEVELS - 1)};
    for (int n = 0; n < count; n++) {
        float position = (projections[n] - lowest) / spread.step;
        int level = clamp_int((int)position, 0, LEVELS - 2);
        float upper = specimens[n].weight * (position - (float)level);
        spread.weights[level][specimens[n].side] += specimens[n].weight - upper;
        spread.weights[level + 1][specimens[n].side] += upper;
    }
    return spread;
}

/* Returns the error at this threshold, and whether a higher one would lower it. */
static float error_at(const Spread *spread, float threshold, bool *too_low)
{
    float error = 0, pull = 0;
    for (int level = 0; level < LEVELS; level++) {
        float excess = spread->lowest + (float)level * spread->step - threshold;
        float vote = squash(excess);
        for (Side side = BACKGROUND; side < SIDES; side++) {
            float miss = vote - side_sign(side);
            error += spread->weights[level][side] * miss * miss;
            pull += spread->weights[level][side] * miss / (1 + excess * excess);
        }
    }
    *too_low = pull > 0;
    return error;
}

static float search_threshold(const Spread *spread, float *threshold)
{
    float low = spread->lowest, high = low + (LEVELS - 1) * spread->step, error = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        bool too_low;
        *threshold = (low + high) / 2;
        error = error_at(spread, *threshold, &too_low);
        *(too_low ? &low : &high) = *threshold;
    }
    return error;
}

float lda_fit(Block *block, const Specimen *specimens, int count)
{
    Vector rows[LDA_MAX_SPECIMENS], means[SIDES], direction;
    Matrix scatter;
    centre(block, specimens, count, rows, means);
    scatter_within(scatter, specimens, count, rows);
    for (int i = 0; i < DIMENSIONS; i++)
        direction[i] = means[OBJECT][i] - means[BACKGROUND][i];
    solve(scatter, direction);

    block->direction = (Descriptor){0};
    for (int i = 0; i < DIMENSIONS; i++)
        block->direction.of[i / ORIENTATIONS][i % ORIENTATIONS] = direction[i];

    float projections[LDA_MAX_SPECIMENS] = {0};
    float centres[SIDES] = {dot(direction, means[BACKGROUND]), dot(direction, means[OBJECT])};
    for (int n = 0; n < count; n++)
        projections[n] = centres[specimens[n].side] + dot(direction, rows[n]);
    Spread spread = spread_of(projections, specimens, count);
    return search_threshold(&spread, &block->threshold);
}
