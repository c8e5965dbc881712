#include "learner/boost/lda.h"

#include <math.h>
#include <string.h>

#include "base/float4.h"
#include "base/numbers.h"

enum { DIMENSIONS = BLOCK_CELLS * ORIENTATIONS, LEVELS = 32, BISECTIONS = 7 };

/* Added to the scatter's diagonal: a share of its mean, and a little for cells that never vary. A
 * small step can trust the scatter further than a whole fit can. */
static const float FIT_RIDGE = 0.1F, STEP_RIDGE = 0.03F, LEAST_VARIANCE = 1e-4F;

/* Keep the divisions finite when a side has no HOG samples, or all HOG samples project alike. */
static const float LEAST_MASS = 1e-9F, LEAST_SPAN = 1e-3F;

typedef float Vector[DIMENSIONS];
typedef float Matrix[DIMENSIONS][DIMENSIONS];

static inline float dot(const Vector a, const Vector b)
{
    Float4 sum = {0};
    UNROLLED
    for (int i = 0; i < DIMENSIONS; i += FLOAT4)
        sum += float4_load(&a[i]) * float4_load(&b[i]);
    return float4_sum(sum);
}

static inline void add_scaled(Vector sum, float scale, const Vector term)
{
    UNROLLED
    for (int i = 0; i < DIMENSIONS; i += FLOAT4)
        float4_store(&sum[i], float4_load(&sum[i]) + scale * float4_load(&term[i]));
}

/* A Vector is a HogDescriptor without its padding. */
static inline void pack(Vector vector, const HogDescriptor *descriptor)
{
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        memcpy(&vector[cell * ORIENTATIONS], descriptor->of[cell], ORIENTATIONS * sizeof(float));
}

static HogDescriptor unpack(const Vector vector)
{
    HogDescriptor descriptor = {0};
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        memcpy(descriptor.of[cell], &vector[cell * ORIENTATIONS], ORIENTATIONS * sizeof(float));
    return descriptor;
}

static void describe_all(Vector *rows, const HogBlock *block, const HogSample *hog_samples,
                         int count)
{
    for (int n = 0; n < count; n++) {
        HogDescriptor h = block_describe(block->corners, hog_samples[n].patch);
        pack(rows[n], &h);
    }
}

/* Takes from each row the mean of its side. */
static void centre(Vector *rows, Vector means[CLASSES], const HogSample *hog_samples, int count)
{
    float masses[CLASSES] = {LEAST_MASS, LEAST_MASS};
    Vector sums[CLASSES] = {0};
    for (int n = 0; n < count; n++) {
        masses[hog_samples[n].side] += hog_samples[n].weight;
        add_scaled(sums[hog_samples[n].side], hog_samples[n].weight, rows[n]);
    }
    for (Class side = BACKGROUND; side < CLASSES; side++) {
        for (int i = 0; i < DIMENSIONS; i++)
            means[side][i] = sums[side][i] / masses[side];
    }
    for (int n = 0; n < count; n++)
        add_scaled(rows[n], -1, means[hog_samples[n].side]);
}

/* Rows `top` and the next of the scatter, from column `left` on. They stay in registers. */
static INLINED void scatter_strip(Matrix scatter, int top, int left, Vector *rows,
                                  const HogSample *hog_samples, int count)
{
    Float4 strip[2][DIMENSIONS / FLOAT4] = {0};
    for (int n = 0; n < count; n++) {
        float upper = hog_samples[n].weight * rows[n][top];
        float lower = hog_samples[n].weight * rows[n][top + 1];
        UNROLLED
        for (int i = left; i < DIMENSIONS; i += FLOAT4) {
            strip[0][i / FLOAT4] += upper * float4_load(&rows[n][i]);
            strip[1][i / FLOAT4] += lower * float4_load(&rows[n][i]);
        }
    }
    UNROLLED
    for (int i = left; i < DIMENSIONS; i += FLOAT4) {
        float4_store(&scatter[top][i], float4_load(&scatter[top][i]) + strip[0][i / FLOAT4]);
        float4_store(&scatter[top + 1][i],
                     float4_load(&scatter[top + 1][i]) + strip[1][i / FLOAT4]);
    }
}

/* Only to the upper triangle. */
static void add_scatter(Matrix scatter, Vector *rows, const HogSample *hog_samples, int count)
{
    UNROLLED
    for (int left = 0; left < DIMENSIONS; left += FLOAT4) {
        for (int top = left; top < left + FLOAT4; top += 2)
            scatter_strip(scatter, top, left, rows, hog_samples, count);
    }
}

static void add_ridge(Matrix scatter, float share)
{
    float trace = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        trace += scatter[i][i];
    for (int i = 0; i < DIMENSIONS; i++)
        scatter[i][i] += share * trace / DIMENSIONS + LEAST_VARIANCE;
}

/* Replaces x by a^-1 x, by Gaussian elimination on the upper triangle of a symmetric a. The ridge
 * keeps a positive definite, so that it needs no pivoting. */
static void solve(Matrix a, Vector x)
{
    for (int i = 0; i < DIMENSIONS; i++) {
        float per_pivot = 1 / a[i][i];
        for (int row = i + 1; row < DIMENSIONS; row++) {
            float factor = a[i][row] * per_pivot;
            for (int k = row - row % FLOAT4; k < DIMENSIONS; k += FLOAT4)
                float4_store(&a[row][k], float4_load(&a[row][k]) - factor * float4_load(&a[i][k]));
            x[row] -= factor * x[i];
        }
    }
    for (int i = DIMENSIONS - 1; i >= 0; i--) {
        x[i] /= a[i][i];
        for (int row = 0; row < i; row++)
            x[row] -= a[row][i] * x[i];
    }
}

/* The weight of each side at evenly spaced values of the projection. */
typedef struct {
    float lowest, step;
    float weights[CLASSES][LEVELS];
} Spread;

static Spread spread_of(const float *projections, const HogSample *hog_samples, int count)
{
    float lowest = INFINITY, highest = -INFINITY;
    for (int n = 0; n < count; n++) {
        lowest = projections[n] < lowest ? projections[n] : lowest;
        highest = projections[n] > highest ? projections[n] : highest;
    }
    Spread spread = {.lowest = lowest, .step = (highest - lowest + LEAST_SPAN) / (LEVELS - 1)};
    for (int n = 0; n < count; n++) {
        float position = (projections[n] - lowest) / spread.step;
        int level = clamp_int((int)position, 0, LEVELS - 2);
        float upper = hog_samples[n].weight * (position - (float)level);
        spread.weights[hog_samples[n].side][level] += hog_samples[n].weight - upper;
        spread.weights[hog_samples[n].side][level + 1] += upper;
    }
    return spread;
}

/* Returns the error at this threshold, and whether a higher one would lower it. */
static float error_at(const Spread *spread, float threshold, bool *too_low)
{
    float errors[LEVELS], pulls[LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        float excess = spread->lowest + (float)level * spread->step - threshold;
        float over = squash(excess) + 1, under = over - 2;
        float background = spread->weights[BACKGROUND][level] * over;
        float object = spread->weights[OBJECT][level] * under;
        errors[level] = background * over + object * under;
        pulls[level] = (background + object) / (1 + excess * excess);
    }
    Float4 error = {0}, pull = {0};
    for (int level = 0; level < LEVELS; level += FLOAT4) {
        error += float4_load(&errors[level]);
        pull += float4_load(&pulls[level]);
    }
    *too_low = float4_sum(pull) > 0;
    return float4_sum(error);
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

float lda_fit(HogBlock *block, const HogSample *hog_samples, int count)
{
    Vector rows[LDA_MAX_HOG_SAMPLES], means[CLASSES], direction;
    Matrix scatter = {0};
    describe_all(rows, block, hog_samples, count);
    centre(rows, means, hog_samples, count);
    add_scatter(scatter, rows, hog_samples, count);
    add_ridge(scatter, FIT_RIDGE);
    for (int i = 0; i < DIMENSIONS; i++)
        direction[i] = means[OBJECT][i] - means[BACKGROUND][i];
    solve(scatter, direction);
    block->direction = unpack(direction);

    float projections[LDA_MAX_HOG_SAMPLES];
    float centres[CLASSES] = {dot(direction, means[BACKGROUND]), dot(direction, means[OBJECT])};
    for (int n = 0; n < count; n++)
        projections[n] = centres[hog_samples[n].side] + dot(direction, rows[n]);
    Spread spread = spread_of(projections, hog_samples, count);
    return search_threshold(&spread, &block->threshold);
}

/* More HOG samples than there is room for are pooled, a roomful at a time. */
void lda_whiten(HogDescriptor *step, const HogBlock *block, const HogSample *hog_samples, int count)
{
    Vector rows[LDA_MAX_HOG_SAMPLES], means[CLASSES], vector;
    Matrix scatter = {0};
    for (int start = 0; start < count; start += LDA_MAX_HOG_SAMPLES) {
        int size = min_int(count - start, LDA_MAX_HOG_SAMPLES);
        describe_all(rows, block, hog_samples + start, size);
        centre(rows, means, hog_samples + start, size);
        add_scatter(scatter, rows, hog_samples + start, size);
    }
    add_ridge(scatter, STEP_RIDGE);
    pack(vector, step);
    solve(scatter, vector);
    *step = unpack(vector);
}
