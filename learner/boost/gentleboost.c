#include "learner/boost/gentleboost.h"

#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "learner/boost/lda.h"

static int next_size(int size)
{
    return size + (size + 1) / 2;
}

/* Writes the corners of each, unless `blocks` is NULL. Returns their number. */
static int list_blocks(BlockGrid grid, HogBlock *blocks)
{
    int count = 0;
    for (int h = grid.smallest; h <= grid.largest; h = next_size(h)) {
        for (int w = grid.smallest; w <= grid.largest; w = next_size(w)) {
            for (int y = 0; y + 2 * h <= grid.height; y += grid.stride) {
                for (int x = 0; x + 2 * w <= grid.width; x += grid.stride, count++) {
                    if (blocks)
                        blocks[count] = (HogBlock){
                            .corners = {(float)x, (float)y, (float)(x + w), (float)(y + h)}};
                }
            }
        }
    }
    return count;
}

int block_grid_size(BlockGrid grid)
{
    return list_blocks(grid, NULL);
}

void gentleboost_normalise(HogSample *hog_samples, int count)
{
    double total = 0;
    for (const HogSample *each = hog_samples; each < hog_samples + count; each++)
        total += each->weight;
    for (HogSample *each = hog_samples; each < hog_samples + count; each++)
        each->weight = (float)(each->weight / total);
}

void gentleboost_reweigh(const HogBlock *block, float strength, HogSample *hog_samples, int count)
{
    for (HogSample *each = hog_samples; each < hog_samples + count; each++)
        each->weight *= expf(-strength * class_sign(each->side) * block_vote(block, each->patch));
    gentleboost_normalise(hog_samples, count);
}

/* Most HOG samples soon weigh next to nothing, so the search sees only a draw by weight. */
static int draw_hog_samples(HogSample drawn[LDA_MAX_HOG_SAMPLES], const HogSample *hog_samples,
                            int count, Random *random)
{
    SystematicSampler comb = {.spacing = 1.0 / LDA_MAX_HOG_SAMPLES,
                              .position = random_between(random, 0, 1)};
    int taken = 0;
    for (int i = 0; i < count && taken < LDA_MAX_HOG_SAMPLES; i++) {
        double stands_for =
            count <= LDA_MAX_HOG_SAMPLES ? 1 : systematic_sample(&comb, hog_samples[i].weight);
        drawn[taken] = hog_samples[i];
        drawn[taken].weight *= (float)stands_for;
        taken += stands_for > 0;
    }
    gentleboost_normalise(drawn, taken);
    return taken;
}

/* Step 2(a). */
static HogBlock best_block(HogBlock *candidates, float *errors, int count,
                           const HogSample *hog_samples, int hog_sample_count)
{
#pragma omp parallel for schedule(dynamic, 8) if (hog_sample_count > LDA_MAX_HOG_SAMPLES / 4)
    for (int c = 0; c < count; c++)
        errors[c] = lda_fit(&candidates[c], hog_samples, hog_sample_count);
    int best = 0;
    for (int c = 1; c < count; c++)
        best = errors[c] < errors[best] ? c : best;
    return candidates[best];
}

bool gentleboost_train(HogBlock *blocks, int count, BlockGrid grid, HogSample *hog_samples,
                       int hog_sample_count, Random *random, const Progress *progress)
{
    int candidate_count = block_grid_size(grid);
    HogBlock *candidates = calloc((size_t)candidate_count + 1, sizeof *candidates);
    float *errors = calloc((size_t)candidate_count + 1, sizeof *errors);
    bool ready = candidates && errors;
    if (ready) {
        list_blocks(grid, candidates);
        gentleboost_normalise(hog_samples, hog_sample_count);
        for (int m = 0; m < count; m++) {
            HogSample drawn[LDA_MAX_HOG_SAMPLES];
            int drawn_count = draw_hog_samples(drawn, hog_samples, hog_sample_count, random);
            blocks[m] = best_block(candidates, errors, candidate_count, drawn, drawn_count);
            gentleboost_reweigh(&blocks[m], 1, hog_samples, hog_sample_count);
            progress_report(progress, m + 1, count);
        }
    }
    free(errors);
    free(candidates);
    return ready;
}

typedef struct {
    float certainty; /* first, so that compare_floats sorts by it */
    HogSample hog_sample;
} Ranked;

bool gentleboost_select(const HogBlock *blocks, int count, HogSample *hog_samples,
                        int hog_sample_count)
{
    Ranked *ranked = calloc((size_t)hog_sample_count, sizeof *ranked);
    if (!ranked)
        return false;
    for (int i = 0; i < hog_sample_count; i++)
        ranked[i] =
            (Ranked){fabsf(blocks_score(blocks, count, hog_samples[i].patch)), hog_samples[i]};
    qsort(ranked, (size_t)hog_sample_count, sizeof *ranked, compare_floats);
    for (int i = 0; i < hog_sample_count; i++)
        hog_samples[i] = ranked[i].hog_sample;
    free(ranked);
    return true;
}

static size_t entries_each(const Window *window)
{
    return (size_t)integral_size(window->width, window->height);
}

bool hog_samples_init(HogSamples *hog_samples, const Window *window, int capacity)
{
    *hog_samples = (HogSamples){
        .window = window,
        .items = calloc((size_t)capacity, sizeof(HogSample)),
        .integrals = calloc((size_t)capacity * entries_each(window), sizeof(Bins)),
    };
    return hog_samples->items && hog_samples->integrals;
}

void hog_samples_clear(HogSamples *hog_samples)
{
    free(hog_samples->integrals);
    free(hog_samples->items);
}

void hog_samples_add(HogSamples *hog_samples, const uint8_t *sample, Class side)
{
    Bins *integral =
        hog_samples->integrals + (size_t)hog_samples->count * entries_each(hog_samples->window);
    Patch patch = integrate_sample(integral, hog_samples->window, sample);
    hog_samples->items[hog_samples->count++] = (HogSample){patch, side, 1};
}
