#include "learner/online/assemble.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "learner/boost/prune.h"

/* Ties are broken by the node, so that the order does not depend on the sort. */
static int heavier_first(const void *a, const void *b)
{
    const Hypothesis *left = a, *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return memcmp(&left->node, &right->node, sizeof left->node);
}

int assemble_layers(Hypothesis *hypotheses, int count, Layer *layers)
{
    qsort(hypotheses, (size_t)count, sizeof *hypotheses, heavier_first);
    int layer_count = 0;
    for (int n = 0; n < count; layer_count++) {
        for (float weight = 0; n < count && weight <= LAYER_WEIGHT; n++)
            weight += hypotheses[n].weight;
        layers[layer_count] = (Layer){.end = n};
    }
    return layer_count;
}

static Tree stump_of(const Hypothesis *hypothesis, float gain)
{
    int vote = min_int((int)lroundf(gain * hypothesis->weight), INT8_MAX);
    int yes = hypothesis->yes_is_object ? vote : -vote;
    return tree_stump(hypothesis->node, -yes, yes);
}

/* Alone, the stumps must reject nearly every window and do it early. Behind trees that have done
 * that, their thresholds give up no anchor and leave room for fainter objects than the anchors. */
static Pruning pruning_for(const Cascade *front)
{
    if (front)
        return (Pruning){.slack = (int)(2 * front->calibration.scale)};
    return (Pruning){.discarded = 0.2F, .per_layer = 0.005F};
}

/* Writes a tree for each selector, and layers that count trees from `first_tree`. Returns how many
 * layers. The votes add up to about `total_vote`. */
static int write_stumps(const OnlineClassifier *member, float total_vote, int first_tree,
                        Tree *trees, Layer *layers)
{
    Hypothesis hypotheses[SELECTORS];
    if (first_tree > 0)
        selectors_hypotheses(member->selectors, SELECTORS, hypotheses);
    else
        selectors_cautious_hypotheses(member->selectors, SELECTORS, hypotheses);
    int count = assemble_layers(hypotheses, SELECTORS, layers);
    for (int l = 0; l < count; l++)
        layers[l].end += first_tree;

    float gain = total_vote / hypotheses_weight(hypotheses, SELECTORS);
    for (int s = 0; s < SELECTORS; s++)
        trees[s] = stump_of(&hypotheses[s], gain);
    return count;
}

Cascade *assemble_cascade(const Model *model, const Cascade *front, const OnlineClassifier *member,
                          float weight)
{
    const Cascade *offline = model->cascade;
    int first_tree = front ? front->tree_count : 0;
    int first_layer = front ? front->layer_count : 0;
    Tree *trees = calloc((size_t)first_tree + SELECTORS, sizeof *trees);
    Layer *layers = calloc((size_t)first_layer + SELECTORS, sizeof *layers);
    Cascade *cascade = NULL;
    if (trees && layers) {
        if (front) {
            memcpy(trees, front->trees, (size_t)first_tree * sizeof *trees);
            memcpy(layers, front->layers, (size_t)first_layer * sizeof *layers);
        }
        int count =
            first_layer + write_stumps(member, weight * offline->calibration.scale, first_tree,
                                       trees + first_tree, layers + first_layer);
        if (prune_set_thresholds(layers, first_layer, count, trees, &model->anchors[OBJECT],
                                 pruning_for(front)))
            cascade = cascade_new(&offline->window, offline->calibration, trees, layers, count);
    }
    free(layers);
    free(trees);
    return cascade;
}
