/* HOG blocks, chosen by GentleBoost (Algorithm 1) and moved by GOB (Algorithm 2). */
#include "detector/numbers.h"
#include "learner/gentle.h"
#include "learner/gob.h"
#include "tracker/judge.h"
#include "tracker/spread.h"
#include "tracker/sweep.h"

enum {
    /* Boosting starts afresh after this many blocks. One frame's few lessons are soon told apart,
     * and a longer chain would spend its later blocks on a single one of them. */
    CHAIN = 5,
    /* Each block is chosen within its own square of the object. Free to go anywhere, they would
     * gather on its most striking part, and all be hidden at once. */
    TILE = 6,
    SMALLEST_CELL = 2,
    LARGEST_CELL = 3,
    OUTLINE = 1, /* cells around the object, where its edges show */
};

_Static_assert(WEAK_CLASSIFIERS % CHAIN == 0, "chains are whole");

/* The most that a block's projection differs between the sides at first. LDA on one frame is
 * overconfident, and on the flat ends of atan a vote has no slope to search or learn by. */
static const float WIDEST_GAP = 2;

/* A frame is little evidence, so it gets one short step. */
static const GobSettings GOB_FOR_FRAMES = {
    .corner_rate = 0.05F,
    .direction_rate = 0.2F,
    .threshold_rate = 0.02F,
    .max_steps = 1,
};

static void list_specimens(Specimen *specimens, const Lesson *lessons, int count)
{
    for (int i = 0; i < count; i++) {
        const Lesson *lesson = &lessons[i];
        specimens[i] = (Specimen){neighbourhood_patch(lesson->near, lesson->shift), lesson->side,
                                  lesson->weight};
    }
}

static void shift_specimens(Specimen *specimens, int count, int x, int y)
{
    for (int i = 0; i < count; i++)
        specimens[i].patch = patch_shifted(specimens[i].patch, x, y);
}

/* Cells along one axis of the window. */
typedef struct {
    int start, length;
} Span;

/* `share` says how far along the object the tile lies. */
static Span tile_span(int window, float object, float share)
{
    int covered = clamp_int((int)object + 2 * OUTLINE, 2 * SMALLEST_CELL, window);
    int length = min_int(TILE, covered);
    return (Span){(window - covered) / 2 + (int)(share * (float)(covered - length + 1)), length};
}

/* One round of GentleBoost. False when out of memory. */
static bool choose_block(Judge *judge, int index, Specimen *specimens, int count)
{
    const Window *window = judge->window;
    SpreadPoint point = spread_point((unsigned)index);
    Span across = tile_span(window->width, window->object_width, point.u);
    Span down = tile_span(window->height, window->object_height, point.v);
    BlockGrid grid = {across.length, down.length, SMALLEST_CELL, LARGEST_CELL, SMALLEST_CELL};

    Block *block = &judge->blocks[index];
    shift_specimens(specimens, count, across.start, down.start);
    bool chosen = gentle_boost(block, 1, grid, specimens, count, &judge->random, &(Progress){0});
    shift_specimens(specimens, count, -across.start, -down.start);
    for (int c = 0; c < CORNERS; c++)
        block->corners[c] += (float)(c == X0 || c == X1 ? across.start : down.start);
    return chosen;
}

static void soften(Block *block, const Lesson *lessons, int count)
{
    float means[SIDES] = {0};
    for (const Lesson *each = lessons; each < lessons + count; each++) {
        Descriptor h = block_describe(block->corners, neighbourhood_patch(each->near, each->shift));
        means[each->side] += each->weight * descriptor_dot(&block->direction, &h);
    }
    float gain = WIDEST_GAP / fmaxf(means[OBJECT] - means[BACKGROUND], WIDEST_GAP);
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            block->direction.of[cell][k] *= gain;
    }
    block->threshold = gain * (means[OBJECT] + means[BACKGROUND]) / 2;
}

static bool train(Judge *judge, const Lesson *lessons, int count)
{
    Specimen specimens[MAX_LESSONS];
    for (int m = 0; m < WEAK_CLASSIFIERS; m++) {
        if (m % CHAIN == 0)
            list_specimens(specimens, lessons, count);
        if (!choose_block(judge, m, specimens, count))
            return false;
        soften(&judge->blocks[m], lessons, count);
    }
    return true;
}

static void update(Judge *judge, const Lesson *lessons, int count)
{
    GobSettings settings = GOB_FOR_FRAMES;
    settings.width = judge->window->width;
    settings.height = judge->window->height;
    for (int m = 0; m < WEAK_CLASSIFIERS; m += CHAIN) {
        Specimen specimens[MAX_LESSONS];
        list_specimens(specimens, lessons, count);
        gob_update(&judge->blocks[m], CHAIN, specimens, count, &settings);
    }
}

static float score(const Judge *judge, Neighbourhood *near, Shift shift)
{
    Patch patch = neighbourhood_patch(near, shift);
    return blocks_score(judge->blocks, WEAK_CLASSIFIERS, patch) / WEAK_CLASSIFIERS;
}

static void sweep(const Judge *judge, Neighbourhood *near, ScoreMap *map)
{
    sweep_blocks(judge->blocks, WEAK_CLASSIFIERS, near, map);
}

const Boosting GOB_BOOSTING = {train, update, score, sweep};
