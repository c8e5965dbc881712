#include "detector/model_validate.h"

/* No real score or sum of importance comes near. */
static const float HUGE_VALUE = 1e9F;

/* False for NaN. */
static bool within(float value, float low, float high)
{
    return value >= low && value <= high;
}

static bool side_is_valid(int side, float object)
{
    return side >= WINDOW_SIDE_STEP && side <= WINDOW_MAX_SIDE && side % WINDOW_SIDE_STEP == 0 &&
           within(object, OBJECT_MIN_SIDE, (float)(side + WINDOW_SIDE_STEP));
}

bool window_is_valid(const Window *window)
{
    for (int c = 0; c < GRADIENT_CHANNELS; c++) {
        if (!within(window->exponents[c], -1, 1))
            return false;
    }
    return side_is_valid(window->width, window->object_width) &&
           side_is_valid(window->height, window->object_height);
}

static bool feature_is_valid(Feature feature, const Window *window)
{
    int size = window_size(window);
    return feature.plus < size && (feature.minus < size || feature.minus == NO_CELL);
}

static bool tree_is_valid(const Tree *tree, const Window *window)
{
    for (int n = 0; n < TREE_NODES; n++) {
        if (!feature_is_valid(tree->nodes[n].feature, window) ||
            tree->nodes[n].threshold > UINT8_MAX)
            return false;
    }
    for (int leaf = 0; leaf < TREE_LEAVES; leaf++) {
        if (tree->leaves[leaf] < INT8_MIN || tree->leaves[leaf] > INT8_MAX)
            return false;
    }
    return true;
}

bool cascade_is_valid(const Cascade *cascade)
{
    for (int t = 0; t < cascade->tree_count; t++) {
        if (!tree_is_valid(&cascade->trees[t], &cascade->window))
            return false;
    }
    int end = 0;
    for (int l = 0; l < cascade->layer_count; end = cascade->layers[l++].end) {
        const Layer *layer = &cascade->layers[l];
        if (layer->end <= end || layer->floor < INT16_MIN || layer->floor > INT16_MAX)
            return false;
    }
    return end == cascade->tree_count && end <= CASCADE_MAX_TREES &&
           within(cascade->calibration.midpoint, -HUGE_VALUE, HUGE_VALUE) &&
           within(cascade->calibration.scale, 1, HUGE_VALUE);
}

static bool stump_is_valid(const Stump *stump, const Window *window)
{
    for (Class label = BACKGROUND; label < CLASSES; label++) {
        if (!within(stump->means[label], -UINT8_MAX - 1, UINT8_MAX + 1) ||
            !within(stump->masses[label], 0, HUGE_VALUE))
            return false;
    }
    return feature_is_valid(stump->feature, window) && within(stump->right, 0, HUGE_VALUE) &&
           within(stump->wrong, 0, HUGE_VALUE) && stump->right + stump->wrong > 0;
}

bool committee_is_valid(const OnlineClassifier committee[COMMITTEE_SIZE], const Window *window)
{
    for (int m = 0; m < COMMITTEE_SIZE; m++) {
        for (int s = 0; s < SELECTORS; s++) {
            for (int i = 0; i < SELECTOR_STUMPS; i++) {
                if (!stump_is_valid(&committee[m].selectors[s].stumps[i], window))
                    return false;
            }
        }
    }
    return true;
}

/* Two cells of at least one, as near as rounding allows. */
static bool span_is_valid(float start, float end, int size)
{
    const float rounding = 1e-4F;
    return start >= 0 && end - start >= 1 - rounding && 2 * end - start <= (float)size + rounding;
}

static bool block_is_valid(const HogBlock *block, const Window *window)
{
    for (int i = 0; i < BLOCK_CELLS * BINS; i++) {
        if (!within(block->direction.of[i / BINS][i % BINS], -HUGE_VALUE, HUGE_VALUE))
            return false;
    }
    return within(block->threshold, -HUGE_VALUE, HUGE_VALUE) &&
           span_is_valid(block->corners[X0], block->corners[X1], window->width) &&
           span_is_valid(block->corners[Y0], block->corners[Y1], window->height);
}

bool verifier_is_valid(const HogBlock blocks[VERIFIER_BLOCKS], const Window *window)
{
    for (int b = 0; b < VERIFIER_BLOCKS; b++) {
        if (!block_is_valid(&blocks[b], window))
            return false;
    }
    return true;
}
