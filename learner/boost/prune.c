#include "learner/boost/prune.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "base/yield.h"

/* The objects that are still in the cascade, and their scores so far. */
typedef struct {
    const Samples *objects;
    int *indices;
    float *scores, *sorted;
    int count;
} Remaining;

static void add_votes(Remaining *remaining, const Tree *trees, int count)
{
    for (int i = 0; i < remaining->count; i++) {
        yield_point();
        const uint8_t *sample = samples_at(remaining->objects, remaining->indices[i]);
        int sum = 0;
        for (int t = 0; t < count; t++)
            sum += tree_vote(&trees[t], sample);
        remaining->scores[i] += (float)sum;
    }
}

static int score_at(Remaining *remaining, float share)
{
    for (int i = 0; i < remaining->count; i++)
        remaining->sorted[i] = remaining->scores[i];
    return (int)quantile(remaining->sorted, remaining->count, share);
}

static void drop_below(Remaining *remaining, int reject_below)
{
    int kept = 0;
    for (int i = 0; i < remaining->count; i++) {
        if (remaining->scores[i] >= (float)reject_below) {
            remaining->indices[kept] = remaining->indices[i];
            remaining->scores[kept++] = remaining->scores[i];
        }
    }
    remaining->count = kept;
}

static void prune(Remaining *remaining, Layer *layers, int first, int count, const Tree *trees,
                  Pruning pruning)
{
    if (pruning.discarded > 0) {
        add_votes(remaining, trees, layers[count - 1].end);
        drop_below(remaining, score_at(remaining, pruning.discarded));
    }
    for (int i = 0; i < remaining->count; i++)
        remaining->scores[i] = 0;

    for (int l = 0, start = 0; l < count; start = layers[l++].end) {
        add_votes(remaining, trees + start, layers[l].end - start);
        if (l < first)
            continue;
        int reject_below = score_at(remaining, pruning.per_layer);
        drop_below(remaining, reject_below);
        layers[l].reject_below = clamp_int(reject_below - pruning.slack, INT16_MIN, INT16_MAX);
    }
}

bool prune_set_thresholds(Layer *layers, int first, int count, const Tree *trees,
                          const Samples *objects, Pruning pruning)
{
    size_t total = (size_t)objects->count;
    Remaining remaining = {objects, calloc(total, sizeof(int)), calloc(total, sizeof(float)),
                           calloc(total, sizeof(float)), objects->count};
    bool ready = remaining.indices && remaining.scores && remaining.sorted;
    if (ready) {
        for (int i = 0; i < objects->count; i++)
            remaining.indices[i] = i;
        prune(&remaining, layers, first, count, trees, pruning);
    }
    free(remaining.sorted);
    free(remaining.scores);
    free(remaining.indices);
    return ready;
}
