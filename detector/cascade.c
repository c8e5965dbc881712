#include "detector/cascade.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Past this many trees so few of a vector's windows are left that gathering them is cheaper,
 * unless the cascade is about to end. */
enum { DENSE_TREES = 256, SHORT_CASCADE = 320 };

/* What the strict thresholds add: a start, and more for each of the first trees. */
enum { STRICT_START = SCORE_ONE * 2 / 5, STRICT_EACH = 1, STRICT_TREES = 100 };

typedef uint32_t Layout(const Cascade *cascade, int index);

static uint32_t tile_offset(const Cascade *cascade, int index)
{
    Cell cell =
        index == NO_CELL ? (Cell){.channel = CHANNELS} : window_cell(&cascade->window, index);
    return (uint32_t)(cell.y * TILE_ROW_STRIDE + cell.channel * TILE_CHANNEL_STRIDE + cell.x);
}

/* A row of zeros follows the samples' cells. */
static uint32_t batch_offset(const Cascade *cascade, int index)
{
    return (uint32_t)((index == NO_CELL ? window_size(&cascade->window) : index) * cascade->batch);
}

static uint32_t repeat_byte(int value)
{
    return (uint8_t)value * 0x01010101U;
}

static bool compile(CompiledCascade *compiled, const Cascade *cascade, int layer_count,
                    Layout *offset)
{
    int count = cascade->layers[layer_count - 1].end;
    CompiledTree *compiled_trees = calloc((size_t)count, sizeof *compiled_trees);
    if (!compiled_trees)
        return false;

    for (int t = 0; t < count; t++) {
        const Tree *tree = &cascade->trees[t];
        for (int n = 0; n < TREE_NODES; n++) {
            compiled_trees[t].nodes[n].plus = offset(cascade, tree->nodes[n].feature.plus);
            compiled_trees[t].nodes[n].minus = offset(cascade, tree->nodes[n].feature.minus);
            compiled_trees[t].nodes[n].threshold = repeat_byte(tree->nodes[n].threshold);
        }
        for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
            compiled_trees[t].leaves.each[leaf] = (int8_t)tree->leaves[leaf];
    }
    *compiled = (CompiledCascade){compiled_trees, cascade->layers, layer_count};
    return true;
}

static int count_dense_layers(const Layer *layers, int layer_count)
{
    if (layers[layer_count - 1].end <= SHORT_CASCADE)
        return layer_count;
    int count = 1;
    while (count < layer_count && layers[count].end <= DENSE_TREES)
        count++;
    return count;
}

static void *duplicate(const void *items, int count, size_t size)
{
    void *copy = calloc((size_t)count, size);
    return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

/* It shares the trees of the dense form. */
static bool make_strict(Cascade *cascade)
{
    const CompiledCascade *dense = &cascade->dense;
    Layer *layers = duplicate(dense->layers, dense->layer_count, sizeof *layers);
    for (int l = 0; layers && l < dense->layer_count && layers[l].end <= DENSE_TREES; l++) {
        int rise = STRICT_START + STRICT_EACH * min_int(layers[l].end, STRICT_TREES);
        layers[l].reject_below = min_int(layers[l].reject_below + rise, INT16_MAX);
    }
    cascade->strict = (CompiledCascade){dense->trees, layers, dense->layer_count};
    return layers != NULL;
}

Cascade *cascade_new(const Window *window, Calibration calibration, const Tree *trees,
                     const Layer *layers, int layer_count)
{
    Cascade *cascade = malloc(sizeof *cascade);
    if (!cascade)
        return NULL;

    int tree_count = layers[layer_count - 1].end;
    *cascade = (Cascade){
        .references = 1,
        .window = *window,
        .calibration = calibration,
        .trees = duplicate(trees, tree_count, sizeof *trees),
        .tree_count = tree_count,
        .layers = duplicate(layers, layer_count, sizeof *layers),
        .layer_count = layer_count,
        .batch = kernels_select()->lanes,
    };
    if (!cascade->trees || !cascade->layers ||
        !compile(&cascade->dense, cascade, count_dense_layers(layers, layer_count), tile_offset) ||
        !compile(&cascade->sparse, cascade, layer_count, batch_offset) || !make_strict(cascade)) {
        cascade_release(cascade);
        return NULL;
    }
    return cascade;
}

Cascade *cascade_keep(Cascade *cascade)
{
    atomic_fetch_add(&cascade->references, 1);
    return cascade;
}

void cascade_release(Cascade *cascade)
{
    if (!cascade || atomic_fetch_sub(&cascade->references, 1) > 1)
        return;
    free((void *)cascade->sparse.trees);
    free((void *)cascade->strict.layers);
    free((void *)cascade->dense.trees);
    free(cascade->layers);
    free(cascade->trees);
    free(cascade);
}

bool cascade_extends(const Cascade *cascade, const Cascade *front)
{
    return cascade->tree_count >= front->tree_count &&
           memcmp(cascade->trees, front->trees, (size_t)front->tree_count * sizeof(Tree)) == 0;
}

bool cascade_equal(const Cascade *a, const Cascade *b)
{
    return a->tree_count == b->tree_count && a->layer_count == b->layer_count &&
           a->calibration.midpoint == b->calibration.midpoint &&
           a->calibration.scale == b->calibration.scale && cascade_extends(a, b) &&
           memcmp(a->layers, b->layers, (size_t)a->layer_count * sizeof(Layer)) == 0;
}

int cascade_score(const Cascade *cascade, const uint8_t *sample, bool *passed)
{
    int score = 0;
    bool alive = true;
    for (int l = 0, t = 0; l < cascade->layer_count; l++) {
        for (; t < cascade->layers[l].end; t++)
            score = clamp_int(score + tree_vote(&cascade->trees[t], sample), INT16_MIN, INT16_MAX);
        alive = alive && score >= cascade->layers[l].reject_below;
    }
    if (passed)
        *passed = alive;
    return score;
}

float cascade_log_odds(const Cascade *cascade, float score)
{
    return (score - cascade->calibration.midpoint) / cascade->calibration.scale;
}

float cascade_sample_log_odds(const Cascade *cascade, const uint8_t *sample)
{
    return cascade_log_odds(cascade, (float)cascade_score(cascade, sample, NULL));
}

Node node_above(Feature feature, int threshold, bool *inverted)
{
    *inverted = threshold < 0;
    if (!*inverted)
        return (Node){feature, (uint16_t)threshold};
    return (Node){{feature.minus, feature.plus}, (uint16_t)(-threshold - 1)};
}

Tree tree_stump(Node node, int no, int yes)
{
    Tree tree;
    for (int n = 0; n < TREE_NODES; n++)
        tree.nodes[n] = node;
    for (int leaf = 0; leaf < TREE_LEAVES; leaf++)
        tree.leaves[leaf] = (int16_t)(leaf < TREE_LEAVES / 2 ? no : yes);
    return tree;
}
