/* A soft cascade: a window's score is the sum of its trees' votes, and it is rejected as soon as
 * the sum at the end of a layer is below that layer's rejection threshold.
 *
 * A cascade is immutable and counts its references, so any number of threads may share it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "detector/kernels/kernels.h"
#include "detector/pyramid.h"
#include "detector/window.h"

enum {
    SCORE_ONE = 128, /* a vote of one natural unit of boosting's margin */
    CASCADE_MAX_TREES = 16384,
};

/* The scanner's layout of a part of a level. Each row ends in a channel of zeros, for NO_CELL. */
enum {
    TILE_CHANNEL_STRIDE = RENDER_MAX_WIDTH,
    TILE_ROW_STRIDE = (CHANNELS + 1) * TILE_CHANNEL_STRIDE,
};

/* Is the feature above the threshold? */
typedef struct {
    Feature feature;
    uint16_t threshold; /* at most 255 */
} Node;

/* A complete binary tree. Node n leads to 2n + 1 on "no" and 2n + 2 on "yes"; the leaves follow
 * the nodes in that numbering. */
typedef struct {
    Node nodes[TREE_NODES];
    int16_t leaves[TREE_LEAVES]; /* -128..127 */
} Tree;

/* Confidence is the logistic function of (score - midpoint) / scale. */
typedef struct {
    float midpoint, scale;
} Calibration;

typedef struct {
    atomic_int references; /* the learner and the hot side let go in any order */
    Window window;
    Calibration calibration;
    Tree *trees;
    int tree_count;
    Layer *layers;
    int layer_count;
    CompiledCascade dense;  /* the first layers, compiled for a tile */
    CompiledCascade strict; /* the same, with thresholds that only clear objects are sure to pass */
    CompiledCascade sparse; /* every layer, compiled for a batch of samples that were transposed */
    int batch; /* one vector of the selected kernels; more would only crowd the cache */
} Cascade;

/* Copies its arguments. There is at least one layer, and the last ends with the last tree. NULL
 * when out of memory. */
Cascade *cascade_new(const Window *window, Calibration calibration, const Tree *trees,
                     const Layer *layers, int layer_count);
Cascade *cascade_keep(Cascade *cascade);

/* Accepts NULL. */
void cascade_release(Cascade *cascade);

/* Whether its first trees are those of `front`. */
bool cascade_extends(const Cascade *cascade, const Cascade *front);

bool cascade_equal(const Cascade *a, const Cascade *b);

/* The sample's score by every tree. `passed`, unless NULL, says whether it cleared every
 * threshold. */
int cascade_score(const Cascade *cascade, const uint8_t *sample, bool *passed);

/* That a window with this score holds an object. */
float cascade_log_odds(const Cascade *cascade, float score);

/* The same for a sample, by every tree. */
float cascade_sample_log_odds(const Cascade *cascade, const uint8_t *sample);

/* The node that asks whether `feature` is above a threshold of -256 to 255. A negative one is asked
 * the other way round, and `inverted` then says that yes means no. A lone cell has none. */
Node node_above(Feature feature, int threshold, bool *inverted);

/* A tree that asks one question. */
Tree tree_stump(Node node, int no, int yes);

static inline int tree_vote(const Tree *tree, const uint8_t *sample)
{
    int n = 0;
    for (int depth = 0; depth < TREE_DEPTH; depth++)
        n = 2 * n + 1 + (feature_value(tree->nodes[n].feature, sample) > tree->nodes[n].threshold);
    return tree->leaves[n - TREE_NODES];
}
