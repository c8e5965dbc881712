#include "learner/gentle.h"

#include <math.h>
#include <stdlib.h>

#include "learner/lda.h"
#include "learner/statistics.h"

static int next_size(int size)
{
    return size + (size + 1) / 2;
}

/* Writes the corners of each, unless `blocks` is NULL. Returns their number. */
static int list_blocks(BlockGrid grid, Block *blocks)
{
    int count = 0;
    for (int h = grid.smallest; h <= grid.largest; h = next_size(h)) {
        for (int w = grid.smallest; w <= grid.largest; w = next_size(w)) {
            for (int y = 0; y + 2 * h <= grid.height; y += grid.stride) {
                for (int x = 0; x + 2 * w <= grid.width; x += grid.stride, count++) {
                    if (blocks)
                        blocks[count] = (Block){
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

void gentle_normalise(Specimen *specimens, int count)
{
    double total = 0;
    for (const Specimen *each = specimens; each < specimens + count; each++)
        total += each->weight;
    for (Specimen *each = specimens; each < specimens + count; each++)
        each->weight = (float)(each->weight / total);
}

void gentle_reweigh(const Block *block, float strength, Specimen *specimens, int count)
{
    for (Specimen *each = specimens; each < specimens + count; each++)
        each->weight *= expf(-strength * side_sign(each->side) * block_vote(block, each->patch));
    gentle_normalise(specimens, count);
}

/* Most specimens soon weigh next to nothing, so the search sees only a draw by weight. */
static int draw_specimens(Specimen drawn[LDA_MAX_SPECIMENS], const Specimen *specimens, int count,
                          Random *random)
{
    Comb comb = {.spacing = 1.0 / LDA_MAX_SPECIMENS, .position = random_between(random, 0, 1)};
    int taken = 0;
    for (int i = 0; i < count && taken < LDA_MAX_SPECIMENS; i++) {
        double stands_for = count <= LDA_MAX_SPECIMENS ? 1 : comb_draw(&comb, specimens[i].weight);
        drawn[taken] = specimens[i];
        drawn[taken].weight *= (float)stands_for;
        taken += stands_for > 0;
    }
    gentle_normalise(drawn, taken);
    return taken;
}

/* Step 2(a). */
static Block best_block(Block *candidates, float *errors, int count, const Specimen *specimens,
                        int specimen_count)
{
#pragma omp parallel for schedule(dynamic, 8) if (specimen_count > LDA_MAX_SPECIMENS / 4)
    for (int c = 0; c < count; c++)
        errors[c] = lda_fit(&candidates[c], specimens, specimen_count);
    int best = 0;
    for (int c = 1; c < count; c++)
        best = errors[c] < errors[best] ? c : best;
    return candidates[best];
}

bool gentle_boost(Block *blocks, int count, BlockGrid grid, Specimen *specimens, int specimen_count,
                  Random *random, const Progress *progress)
{
    int candidate_count = block_grid_size(grid);
    Block *candidates = calloc((size_t)candidate_count + 1, sizeof *candidates);
    float *errors = calloc((size_t)candidate_count + 1, sizeof *errors);
    bool ready = candidates && errors;
    if (ready) {
        list_blocks(grid, candidates);
        gentle_normalise(specimens, specimen_count);
        for (int m = 0; m < count; m++) {
            Specimen drawn[LDA_MAX_SPECIMENS];
            int drawn_count = draw_specimens(drawn, specimens, specimen_count, random);
            blocks[m] = best_block(candidates, errors, candidate_count, drawn, drawn_count);
            gentle_reweigh(&blocks[m], 1, specimens, specimen_count);
            progress_report(progress, m + 1, count);
        }
    }
    free(errors);
    free(candidates);
    return ready;
}

typedef struct {
    float certainty; /* first, so that compare_floats sorts by it */
    Specimen specimen;
} Ranked;

bool gentle_select(const Block *blocks, int count, Specimen *specimens, int specimen_count)
{
    Ranked *ranked = calloc((size_t)specimen_count, sizeof *ranked);
    if (!ranked)
        return false;
    for (int i = 0; i < specimen_count; i++)
        ranked[i] = (Ranked){fabsf(blocks_score(blocks, count, specimens[i].patch)), specimens[i]};
    qsort(ranked, (size_t)specimen_count, sizeof *ranked, compare_floats);
    for (int i = 0; i < specimen_count; i++)
        specimens[i] = ranked[i].specimen;
    free(ranked);
    return true;
}
