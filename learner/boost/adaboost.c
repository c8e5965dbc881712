/* Most samples soon weigh next to nothing. So each few trees are fitted to a table drawn from the
 * samples by weight, and only then are the margins of all of them brought up to date. */
#include "learner/boost/adaboost.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "base/yield.h"
#include "learner/boost/tree_fit.h"

enum { TREES_PER_TABLE = 16, EARLY_TREES = 32 };

static const float LAST_RATE = 0.12F;

/* The most that a sample can weigh, against its weight at the start. */
static const double WEIGHT_CAP = 10;

typedef struct {
    const Samples *samples;
    BoostEffort effort;
    int total;
    int *scores; /* of every sample, background first */
    double *weights;
    SampleTable table;
    int drawn[TABLE_CAPACITY];         /* the sample behind each of the table's */
    double importance[TABLE_CAPACITY]; /* how many samples it stands for */
} AdaBoost;

static Class class_of(const AdaBoost *boosting, int index)
{
    return index < boosting->samples[BACKGROUND].count ? BACKGROUND : OBJECT;
}

static const uint8_t *sample_of(const AdaBoost *boosting, int index)
{
    Class label = class_of(boosting, index);
    int first = label == OBJECT ? boosting->samples[BACKGROUND].count : 0;
    return samples_at(&boosting->samples[label], index - first);
}

/* The exponential loss, but a sample that is far on the wrong side stops gaining weight: some
 * labels are wrong. */
static double weight_of(const AdaBoost *boosting, int index, int score)
{
    Class label = class_of(boosting, index);
    double margin = (double)(label == OBJECT ? score : -score) / SCORE_ONE;
    return 1 / (exp(margin) + 1 / WEIGHT_CAP) / boosting->samples[label].count;
}

/* The first trees take big steps, which lets the cascade reject early; the rest take small ones,
 * which generalise better. */
static float rate_of(int tree)
{
    return LAST_RATE + (1 - LAST_RATE) / (1 + (float)tree / EARLY_TREES);
}

static void draw_table(AdaBoost *boosting, Random *random)
{
    double total = 0;
    for (int i = 0; i < boosting->total; i++)
        total += boosting->weights[i];

    SampleTable *table = &boosting->table;
    SystematicSampler sampler = {.spacing = total / boosting->effort.draws,
                                 .position = random_between(random, 0, 1)};
    table->count = 0;
    for (int i = 0; i < boosting->total && table->count < boosting->effort.draws; i++) {
        double stands_for = systematic_sample(&sampler, boosting->weights[i]);
        if (stands_for > 0) {
            table->labels[table->count] = (uint8_t)class_of(boosting, i);
            boosting->importance[table->count] = stands_for / sampler.spacing;
            boosting->drawn[table->count++] = i;
        }
    }
}

static void transpose_table(AdaBoost *boosting)
{
    const Kernels *kernels = kernels_select();
    SampleTable *table = &boosting->table;
#pragma omp parallel for schedule(dynamic, 4)
    for (int start = 0; start < table->count; start += KERNEL_LANES) {
        const uint8_t *samples[KERNEL_LANES];
        for (int lane = 0; lane < KERNEL_LANES; lane++)
            samples[lane] =
                sample_of(boosting, boosting->drawn[min_int(start + lane, table->count - 1)]);
        kernels->transpose(table->cells + start, table->stride, samples, KERNEL_LANES,
                           window_size(table->window));
    }
}

static void fit_trees(AdaBoost *boosting, Tree *trees, int first, int end, Random *random)
{
    SampleTable *table = &boosting->table;
    int scores[TABLE_CAPACITY], votes[TABLE_CAPACITY] = {0};
    for (int i = 0; i < table->count; i++)
        scores[i] = boosting->scores[boosting->drawn[i]];

    for (int t = first; t < end; t++) {
        for (int i = 0; i < table->count; i++) {
            scores[i] += votes[i];
            double weight = weight_of(boosting, boosting->drawn[i], scores[i]);
            table->weights[i] = (float)(weight * boosting->importance[i]);
        }
        BoostEffort effort = boosting->effort;
        int trials = t < 2 * EARLY_TREES ? effort.early_trials : effort.trials;
        trees[t] = tree_fit(table, rate_of(t), trials, random, votes);
        yield_point();
    }
}

static void reweigh(AdaBoost *boosting, const Tree *trees, int count)
{
#pragma omp parallel for schedule(dynamic, 1024)
    for (int i = 0; i < boosting->total; i++) {
        const uint8_t *sample = sample_of(boosting, i);
        int score = boosting->scores[i];
        for (int t = 0; t < count; t++)
            score += tree_vote(&trees[t], sample);
        boosting->scores[i] = clamp_int(score, INT16_MIN, INT16_MAX);
        boosting->weights[i] = weight_of(boosting, i, boosting->scores[i]);
    }
}

static void boost(AdaBoost *boosting, Tree *trees, int count, Random *random,
                  const Progress *progress)
{
    reweigh(boosting, trees, 0);
    for (int first = 0, end; first < count; first = end) {
        progress_report(progress, first, count);
        /* Weights move fastest at the start. */
        end = min_int(first + clamp_int(first / 4, 2, TREES_PER_TABLE), count);
        draw_table(boosting, random);
        transpose_table(boosting);
        fit_trees(boosting, trees, first, end, random);
        reweigh(boosting, trees + first, end - first);
    }
    progress_report(progress, count, count);
}

bool adaboost_train(Tree *trees, int count, const Window *window, const Samples samples[CLASSES],
                    BoostEffort effort, Random *random, const Progress *progress)
{
    AdaBoost *boosting = calloc(1, sizeof *boosting);
    if (!boosting)
        return false;

    Buffer cells = {0};
    boosting->samples = samples;
    boosting->effort = effort;
    /* An odd number of cache lines, so that rows do not compete for the same cache sets. */
    boosting->table.stride = effort.draws + KERNEL_LANES;
    boosting->total = samples[BACKGROUND].count + samples[OBJECT].count;
    boosting->scores = calloc((size_t)boosting->total, sizeof *boosting->scores);
    boosting->weights = calloc((size_t)boosting->total, sizeof *boosting->weights);
    bool ready =
        boosting->scores && boosting->weights &&
        buffer_reserve(&cells, (size_t)(window_size(window) + 1) * (size_t)boosting->table.stride);
    if (ready) {
        boosting->table.window = window;
        boosting->table.cells = cells.data;
        boost(boosting, trees, count, random, progress);
    }
    buffer_release(&cells);
    free(boosting->weights);
    free(boosting->scores);
    free(boosting);
    return ready;
}
