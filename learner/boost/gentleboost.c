#include "learner/boost/gentleboost.h"

#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "learner/boost/lda.h"

static size_t entries_each(const Window *window)
{
    return (size_t)integral_size(window->width, window->height);
}

bool hog_samples_init(HogSamples *samples, const Window *window, int capacity)
{
    *samples = (HogSamples){
        .window = window,
        .items = calloc((size_t)capacity, sizeof(HogSample)),
        .integrals = calloc((size_t)capacity * entries_each(window), sizeof(Bins)),
    };
    return samples->items && samples->integrals;
}

void hog_samples_clear(HogSamples *samples)
{
    free(samples->integrals);
    free(samples->items);
}

void hog_samples_add(HogSamples *samples, const uint8_t *sample, Class label)
{
    Bins *integral = samples->integrals + (size_t)samples->count * entries_each(samples->window);
    Patch patch = integrate_sample(integral, samples->window, sample);
    samples->items[samples->count++] = (HogSample){patch, label, 1};
}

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

void gentleboost_normalise(HogSample *samples, int count)
{
    double total = 0;
    for (const HogSample *each = samples; each < samples + count; each++)
        total += each->weight;
    for (HogSample *each = samples; each < samples + count; each++)
        each->weight = (float)(each->weight / total);
}

void gentleboost_reweigh(const HogBlock *block, float strength, HogSample *samples, int count)
{
    for (HogSample *each = samples; each < samples + count; each++)
        each->weight *= expf(-strength * class_sign(each->label) * block_vote(block, each->patch));
    gentleboost_normalise(samples, count);
}

/* Most samples soon weigh next to nothing, so the search sees only a draw by weight. */
static int draw_samples(HogSample drawn[LDA_MAX_SAMPLES], const HogSample *samples, int count,
                        Random *random)
{
    SystematicSampler sampler = {.spacing = 1.0 / LDA_MAX_SAMPLES,
                                 .position = random_between(random, 0, 1)};
    int taken = 0;
    for (int i = 0; i < count && taken < LDA_MAX_SAMPLES; i++) {
        double stands_for =
            count <= LDA_MAX_SAMPLES ? 1 : systematic_sample(&sampler, samples[i].weight);
        drawn[taken] = samples[i];
        drawn[taken].weight *= (float)stands_for;
        taken += stands_for > 0;
    }
    gentleboost_normalise(drawn, taken);
    return taken;
}

/* Step 2(a). */
static HogBlock best_block(HogBlock *candidates, float *errors, int count, const HogSample *samples,
                           int sample_count)
{
#pragma omp parallel for schedule(dynamic, 8) if (sample_count > LDA_MAX_SAMPLES / 4)
    for (int c = 0; c < count; c++)
        errors[c] = lda_fit(&candidates[c], samples, sample_count);
    int best = 0;
    for (int c = 1; c < count; c++)
        best = errors[c] < errors[best] ? c : best;
    return candidates[best];
}

/* Algorithm 1. */
bool gentleboost_train(HogBlock *blocks, int count, BlockGrid grid, HogSample *samples,
                       int sample_count, Random *random, const Progress *progress)
{
    int candidate_count = block_grid_size(grid);
    HogBlock *candidates = calloc((size_t)candidate_count + 1, sizeof *candidates);
    float *errors = calloc((size_t)candidate_count + 1, sizeof *errors);
    bool ready = candidates && errors;
    if (ready) {
        list_blocks(grid, candidates);
        gentleboost_normalise(samples, sample_count);
        for (int m = 0; m < count; m++) {
            HogSample drawn[LDA_MAX_SAMPLES];
            int drawn_count = draw_samples(drawn, samples, sample_count, random);
            blocks[m] = best_block(candidates, errors, candidate_count, drawn, drawn_count);
            gentleboost_reweigh(&blocks[m], 1, samples, sample_count);
            progress_report(progress, m + 1, count);
        }
    }
    free(errors);
    free(candidates);
    return ready;
}

typedef struct {
    float certainty; /* first, so that compare_floats sorts by it */
    HogSample sample;
} Ranked;

bool gentleboost_select(const HogBlock *blocks, int count, HogSample *samples, int sample_count)
{
    Ranked *ranked = calloc((size_t)sample_count, sizeof *ranked);
    if (!ranked)
        return false;
    for (int i = 0; i < sample_count; i++)
        ranked[i] = (Ranked){fabsf(blocks_score(blocks, count, samples[i].patch)), samples[i]};
    qsort(ranked, (size_t)sample_count, sizeof *ranked, compare_floats);
    for (int i = 0; i < sample_count; i++)
        samples[i] = ranked[i].sample;
    free(ranked);
    return true;
}
