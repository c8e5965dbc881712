#include "learner/boost/lda.h"

#include <math.h>
#include <string.h>

#include "base/float4.h"
#include "base/numbers.h"

enum { DIMENSIONS = BLOCK_CELLS * ORIENTATIONS, LEVELS = 32, BISECTIONS = 7 };

/* Added to the scatter's diagonal: a share of its mean, and a little for cells that never vary. A
 * small step can trust the scatter further than a whole fit can. */
static const float FIT_RIDGE = 0.1F, STEP_RIDGE = 0.03F, LEAST_VARIANCE = 1e-4F;

/* Keep the divisions finite when a class has no samples, or all samples project alike. */
static const float LEAST_MASS = 1e-9F, LEAST_SPAN = 1e-3F;

typedef float LdaVector[DIMENSIONS];
typedef float LdaMatrix[DIMENSIONS][DIMENSIONS];

static inline float dot(const LdaVector a, const LdaVector b)
{
    Float4 sum = {0};
    UNROLLED
    for (int i = 0; i < DIMENSIONS; i += FLOAT4)
        sum += float4_load(&a[i]) * float4_load(&b[i]);
    return float4_sum(sum);
}

static inline void add_scaled(LdaVector sum, float scale, const LdaVector term)
{
    UNROLLED
    for (int i = 0; i < DIMENSIONS; i += FLOAT4)
        float4_store(&sum[i], float4_load(&sum[i]) + scale * float4_load(&term[i]));
}

/* A Vector is a HogDescriptor without its padding. */
static inline void pack(LdaVector vector, const HogDescriptor *descriptor)
{
    UNROLLED
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        memcpy(&vector[cell * ORIENTATIONS], descriptor->of[cell], ORIENTATIONS * sizeof(float));
}

static HogDescriptor unpack(const LdaVector vector)
{
    HogDescriptor descriptor = {0};
    for (int cell = 0; cell < BLOCK_CELLS; cell++)
        memcpy(descriptor.of[cell], &vector[cell * ORIENTATIONS], ORIENTATIONS * sizeof(float));
    return descriptor;
}

static void describe_all(LdaVector *rows, const HogBlock *block, const HogSample *samples,
                         int count)
{
    for (int n = 0; n < count; n++) {
        HogDescriptor h = block_describe(block->corners, samples[n].patch);
        pack(rows[n], &h);
    }
}

/* Takes from each row the mean of its class. */
static void centre(LdaVector *rows, LdaVector means[CLASSES], const HogSample *samples, int count)
{
    float masses[CLASSES] = {LEAST_MASS, LEAST_MASS};
    LdaVector sums[CLASSES] = {0};
    for (int n = 0; n < count; n++) {
        masses[samples[n].label] += samples[n].weight;
        add_scaled(sums[samples[n].label], samples[n].weight, rows[n]);
    }
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        for (int i = 0; i < DIMENSIONS; i++)
            means[label][i] = sums[label][i] / masses[label];
    }
    for (int n = 0; n < count; n++)
        add_scaled(rows[n], -1, means[samples[n].label]);
}

/* Rows `top` and the next of the scatter, from column `left` on. They stay in registers. */
static INLINED void scatter_strip(LdaMatrix scatter, int top, int left, LdaVector *rows,
                                  const HogSample *samples, int count)
{
    Float4 strip[2][DIMENSIONS / FLOAT4] = {0};
    for (int n = 0; n < count; n++) {
        float upper = samples[n].weight * rows[n][top];
        float lower = samples[n].weight * rows[n][top + 1];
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
static void add_scatter(LdaMatrix scatter, LdaVector *rows, const HogSample *samples, int count)
{
    UNROLLED
    for (int left = 0; left < DIMENSIONS; left += FLOAT4) {
        for (int top = left; top < left + FLOAT4; top += 2)
            scatter_strip(scatter, top, left, rows, samples, count);
    }
}

static void add_ridge(LdaMatrix scatter, float share)
{
    float trace = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        trace += scatter[i][i];
    for (int i = 0; i < DIMENSIONS; i++)
        scatter[i][i] += share * trace / DIMENSIONS + LEAST_VARIANCE;
}

/* Replaces x by a^-1 x, by Gaussian elimination on the upper triangle of a symmetric a. The ridge
 * keeps a positive definite, so that it needs no pivoting. */
static void solve(LdaMatrix a, LdaVector x)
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

/* The weight of each class at evenly spaced values of the projection. */
typedef struct {
    float lowest, step;
    float weights[CLASSES][LEVELS];
} ProjectionHistogram;

static ProjectionHistogram histogram_of(const float *projections, const HogSample *samples,
                                        int count)
{
    float lowest = INFINITY, highest = -INFINITY;
    for (int n = 0; n < count; n++) {
        lowest = projections[n] < lowest ? projections[n] : lowest;
        highest = projections[n] > highest ? projections[n] : highest;
    }
    ProjectionHistogram histogram = {.lowest = lowest,
                                     .step = (highest - lowest + LEAST_SPAN) / (LEVELS - 1)};
    for (int n = 0; n < count; n++) {
        float position = (projections[n] - lowest) / histogram.step;
        int level = clamp_int((int)position, 0, LEVELS - 2);
        float upper = samples[n].weight * (position - (float)level);
        histogram.weights[samples[n].label][level] += samples[n].weight - upper;
        histogram.weights[samples[n].label][level + 1] += upper;
    }
    return histogram;
}

/* Returns the error at this threshold, and whether a higher one would lower it. */
static float error_at(const ProjectionHistogram *histogram, float threshold, bool *too_low)
{
    float errors[LEVELS], slopes[LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        float excess = histogram->lowest + (float)level * histogram->step - threshold;
        float over = squash(excess) + 1, under = over - 2;
        float background = histogram->weights[BACKGROUND][level] * over;
        float object = histogram->weights[OBJECT][level] * under;
        errors[level] = background * over + object * under;
        slopes[level] = (background + object) / (1 + excess * excess);
    }
    Float4 error = {0}, slope = {0};
    for (int level = 0; level < LEVELS; level += FLOAT4) {
        error += float4_load(&errors[level]);
        slope += float4_load(&slopes[level]);
    }
    *too_low = float4_sum(slope) > 0;
    return float4_sum(error);
}

static float search_threshold(const ProjectionHistogram *histogram, float *threshold)
{
    float low = histogram->lowest, high = low + (LEVELS - 1) * histogram->step, error = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        bool too_low;
        *threshold = (low + high) / 2;
        error = error_at(histogram, *threshold, &too_low);
        *(too_low ? &low : &high) = *threshold;
    }
    return error;
}

float lda_fit(HogBlock *block, const HogSample *samples, int count)
{
    LdaVector rows[LDA_MAX_SAMPLES], means[CLASSES], direction;
    LdaMatrix scatter = {0};
    describe_all(rows, block, samples, count);
    centre(rows, means, samples, count);
    add_scatter(scatter, rows, samples, count);
    add_ridge(scatter, FIT_RIDGE);
    for (int i = 0; i < DIMENSIONS; i++)
        direction[i] = means[OBJECT][i] - means[BACKGROUND][i];
    solve(scatter, direction);
    block->direction = unpack(direction);

    float projections[LDA_MAX_SAMPLES];
    float centres[CLASSES] = {dot(direction, means[BACKGROUND]), dot(direction, means[OBJECT])};
    for (int n = 0; n < count; n++)
        projections[n] = centres[samples[n].label] + dot(direction, rows[n]);
    ProjectionHistogram histogram = histogram_of(projections, samples, count);
    return search_threshold(&histogram, &block->threshold);
}

/* Samples are pooled, LDA_MAX_SAMPLES at a time. */
void lda_whiten(HogDescriptor *step, const HogBlock *block, const HogSample *samples, int count)
{
    LdaVector rows[LDA_MAX_SAMPLES], means[CLASSES], vector;
    LdaMatrix scatter = {0};
    for (int start = 0; start < count; start += LDA_MAX_SAMPLES) {
        int size = min_int(count - start, LDA_MAX_SAMPLES);
        describe_all(rows, block, samples + start, size);
        centre(rows, means, samples + start, size);
        add_scatter(scatter, rows, samples + start, size);
    }
    add_ridge(scatter, STEP_RIDGE);
    pack(vector, step);
    solve(scatter, vector);
    *step = unpack(vector);
}
