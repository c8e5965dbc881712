/* The tree grows a level at a time. One pass over the samples fills a feature's histogram for every
 * node of the level, and each node keeps the split that lowers its weighted variance most. Features
 * are drawn at random, and then the best are varied: there are millions, and trying few also keeps
 * the trees from overfitting. */
#include "learner/boost/tree_fit.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "learner/boost/feature_pool.h"

enum {
    VALUES = 256, /* of a feature's 511 values, two each */
    LEVEL_NODES = TREE_LEAVES / 2,
    REFINEMENTS = 2, /* rounds of varying the best, each with an eighth as many */
};

/* Weights are summed as integers that share this total. */
static const float WEIGHT_TOTAL = 1 << 30;

/* Added to both classes of a leaf, as a share of all weight, so that a pure leaf is not
 * infinite. */
static const float LEAF_PRIOR = 0.002F;

typedef struct {
    const SampleTable *table;
    int32_t weights[TABLE_CAPACITY];
    uint16_t
        histograms[TABLE_CAPACITY]; /* each sample's: by its node in the level, then its class */
    int nodes;                      /* in the level */
} TreeLevel;

typedef struct {
    Feature feature;
    int threshold;
    float gain;
} Split;

static const uint8_t *table_row(const SampleTable *table, int cell)
{
    return table->cells +
           (ptrdiff_t)table->stride * (cell == NO_CELL ? window_size(table->window) : cell);
}

/* Of the bins from `first` to before `end`, outside which the histogram is empty. They include
 * the middle one, which wins a tie. */
static Split best_threshold(Feature feature, int32_t histogram[CLASSES][VALUES], int first, int end)
{
    int32_t weight[VALUES], surplus[VALUES]; /* up to and with each bin */
    int32_t all = 0, net = 0;
    for (int bin = first; bin < end; bin++) {
        weight[bin] = all += histogram[OBJECT][bin] + histogram[BACKGROUND][bin];
        surplus[bin] = net += histogram[OBJECT][bin] - histogram[BACKGROUND][bin];
    }
    float gains[VALUES], most = 0;
#pragma omp simd reduction(max : most)
    for (int bin = first; bin < end; bin++) {
        float below = (float)surplus[bin], above = (float)net - below;
        gains[bin] = below * below / ((float)weight[bin] + 1) +
                     above * above / ((float)all - (float)weight[bin] + 1);
        most = gains[bin] > most ? gains[bin] : most;
    }

    int best = VALUES / 2;
    if (gains[best] < most) {
        for (best = first; gains[best] < most; best++)
            continue;
    }
    return (Split){feature, 2 * best + 1 - VALUES, most};
}

static void try_feature(const TreeLevel *level, Feature feature, Split splits[LEVEL_NODES])
{
    const uint8_t *plus = table_row(level->table, feature.plus);
    const uint8_t *minus = table_row(level->table, feature.minus);
    int count = level->table->count;
    uint16_t bins[TABLE_CAPACITY];
    int16_t least = VALUES / 2, most = VALUES / 2;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (int i = 0; i < count; i++) {
        int16_t bin = (int16_t)((uint16_t)(plus[i] - minus[i] + VALUES) >> 1);
        least = bin < least ? bin : least;
        most = bin > most ? bin : most;
        bins[i] = (uint16_t)(level->histograms[i] * VALUES + bin);
    }

    union {
        int32_t flat[LEVEL_NODES * CLASSES * VALUES];
        int32_t of[LEVEL_NODES][CLASSES][VALUES];
    } histograms;
    memset(&histograms, 0, (size_t)level->nodes * sizeof histograms.of[0]);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        histograms.flat[bins[i]] += level->weights[i];
    for (int n = 0; n < level->nodes; n++)
        splits[n] = best_threshold(feature, histograms.of[n], least & ~3, round_up(most + 1, 4));
}

static void try_features(const TreeLevel *level, const Feature *features, int count,
                         Split best[LEVEL_NODES])
{
    Split splits[MAX_TRIALS][LEVEL_NODES];
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 0; i < count; i++)
        try_feature(level, features[i], splits[i]);
    for (int i = 0; i < count; i++) {
        for (int n = 0; n < level->nodes; n++)
            best[n] = splits[i][n].gain > best[n].gain ? splits[i][n] : best[n];
    }
}

static void search(const TreeLevel *level, int trials, Random *random, Split best[LEVEL_NODES])
{
    const Window *window = level->table->window;
    Feature features[MAX_TRIALS];
    int count = min_int(trials, MAX_TRIALS);
    for (int i = 0; i < count; i++)
        features[i] = feature_random(window, random);
    for (int n = 0; n < level->nodes; n++)
        best[n].gain = -1;
    try_features(level, features, count, best);

    for (int round = 0; round < REFINEMENTS; round++) {
        for (int i = 0; i < count / 8; i++)
            features[i] = feature_near(window, best[i % level->nodes].feature, random);
        try_features(level, features, count / 8, best);
    }
}

/* Moves every sample to its node of the next level. */
static void descend(TreeLevel *level, const Node *nodes)
{
    const SampleTable *table = level->table;
    for (int i = 0; i < table->count; i++) {
        int n = level->histograms[i] / CLASSES;
        Feature feature = nodes[n].feature;
        int value = table_row(table, feature.plus)[i] - table_row(table, feature.minus)[i];
        int child = 2 * n + (value > nodes[n].threshold);
        level->histograms[i] = (uint16_t)(child * CLASSES + table->labels[i]);
    }
    level->nodes *= 2;
}

static void fit_leaves(Tree *tree, const TreeLevel *level, float rate)
{
    float weights[TREE_LEAVES][CLASSES] = {0};
    for (int i = 0; i < level->table->count; i++)
        weights[level->histograms[i] / CLASSES][level->table->labels[i]] +=
            (float)level->weights[i];

    float prior = LEAF_PRIOR * WEIGHT_TOTAL;
    for (int leaf = 0; leaf < TREE_LEAVES; leaf++) {
        float odds = (weights[leaf][OBJECT] + prior) / (weights[leaf][BACKGROUND] + prior);
        int vote = (int)lroundf(rate * SCORE_ONE * logf(odds) / 2);
        tree->leaves[leaf] = (int16_t)clamp_int(vote, INT8_MIN, INT8_MAX);
    }
}

Tree tree_fit(const SampleTable *table, float rate, int trials, Random *random,
              int votes[TABLE_CAPACITY])
{
    TreeLevel level = {.table = table, .nodes = 1};
    double total = 0;
    for (int i = 0; i < table->count; i++)
        total += table->weights[i];
    for (int i = 0; i < table->count; i++) {
        level.weights[i] = (int32_t)(table->weights[i] / total * WEIGHT_TOTAL);
        level.histograms[i] = table->labels[i];
    }

    Tree tree;
    for (int depth = 0; depth < TREE_DEPTH; depth++) {
        Split best[LEVEL_NODES] = {0};
        search(&level, trials, random, best);
        Node *nodes = &tree.nodes[level.nodes - 1];
        for (int n = 0; n < level.nodes; n++)
            nodes[n] = node_above(best[n].feature, best[n].threshold, &(bool){false});
        descend(&level, nodes);
    }
    fit_leaves(&tree, &level, rate);
    for (int i = 0; i < table->count; i++)
        votes[i] = tree.leaves[level.histograms[i] / CLASSES];
    return tree;
}
