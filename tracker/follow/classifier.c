#include "tracker/follow/classifier.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/gob.h"
#include "tracker/follow/response_map.h"

/* ---- GOB: HOG blocks, chosen by GentleBoost (Algorithm 1) and moved by Algorithm 2 ---- */

enum {
    /* Boosting starts afresh after this many blocks. One frame's few patches are soon told apart,
       and a longer chain would spend its later blocks on a single one of them. */
    CHAIN = 5,
    /* Each block is chosen within its own square of the object. Free to go anywhere, they would
     * gather on its most striking part, and all be hidden at once. */
    TILE = 6,
    SMALLEST_CELL = 2,
    LARGEST_CELL = 3,
    OUTLINE = 1, /* cells around the object, where its edges show */
};

_Static_assert(WEAK_CLASSIFIERS % CHAIN == 0, "chains are whole");

/* The most that a block's projection differs between the classes at first. LDA on one frame is
 * overconfident, and on the flat ends of atan a vote has no slope to search or learn by. */
static const float MAX_GAP = 2;

/* One frame has few samples, so it gets one short step. */
static const GobSettings GOB_FOR_FRAMES = {
    .corner_rate = 0.05F,
    .direction_rate = 0.2F,
    .threshold_rate = 0.02F,
    .max_steps = 1,
};

Bins *follow_scratch_new(const Window *window)
{
    int size = search_region_integral_size(window, REACH) +
               MAX_PLAIN_REGIONS * search_region_integral_size(window, 0);
    return malloc((size_t)size * sizeof(Bins));
}

/* Patches of one region share its integral. */
static void list_hog_samples(HogSample *samples, const TrainingPatch *patches, int count,
                             Bins *scratch)
{
    Patch unshifted[MAX_PATCHES];
    for (int i = 0; i < count; i++) {
        const TrainingPatch *patch = &patches[i];
        int first = 0;
        while (patches[first].region != patch->region)
            first++;
        if (first == i) {
            unshifted[i] = search_region_integrate(patch->region, scratch);
            scratch += search_region_integral_size(patch->region->window, patch->region->reach);
        }
        samples[i] = (HogSample){patch_shifted(unshifted[first], patch->shift.x, patch->shift.y),
                                 patch->label, patch->weight};
    }
}

static void shift_hog_samples(HogSample *samples, int count, int x, int y)
{
    for (int i = 0; i < count; i++)
        samples[i].patch = patch_shifted(samples[i].patch, x, y);
}

/* Cells along one axis of the window. */
typedef struct {
    int start, length;
} CellSpan;

/* `share` says how far along the object the tile lies. */
static CellSpan tile_span(int window, float object, float share)
{
    int covered = clamp_int((int)object + 2 * OUTLINE, 2 * SMALLEST_CELL, window);
    int length = min_int(TILE, covered);
    return (CellSpan){(window - covered) / 2 + (int)(share * (float)(covered - length + 1)),
                      length};
}

/* One round of GentleBoost. False when out of memory. */
static bool choose_block(FollowClassifier *classifier, int index, HogSample *samples, int count)
{
    const Window *window = classifier->window;
    R2Point point = r2_point((unsigned)index);
    CellSpan across = tile_span(window->width, window->object_width, point.u);
    CellSpan down = tile_span(window->height, window->object_height, point.v);
    BlockGrid grid = {across.length, down.length, SMALLEST_CELL, LARGEST_CELL, SMALLEST_CELL};

    HogBlock *block = &classifier->blocks[index];
    shift_hog_samples(samples, count, across.start, down.start);
    bool chosen =
        gentleboost_train(block, 1, grid, samples, count, &classifier->random, &(Progress){0});
    shift_hog_samples(samples, count, -across.start, -down.start);
    for (int c = 0; c < CORNERS; c++)
        block->corners[c] += (float)(c == X0 || c == X1 ? across.start : down.start);
    return chosen;
}

static void limit_slope(HogBlock *block, const HogSample *samples, int count)
{
    float means[CLASSES] = {0};
    for (const HogSample *each = samples; each < samples + count; each++) {
        HogDescriptor h = block_describe(block->corners, each->patch);
        means[each->label] += each->weight * descriptor_dot(&block->direction, &h);
    }
    float gain = MAX_GAP / fmaxf(means[OBJECT] - means[BACKGROUND], MAX_GAP);
    for (int cell = 0; cell < BLOCK_CELLS; cell++) {
        for (int k = 0; k < BINS; k++)
            block->direction.of[cell][k] *= gain;
    }
    block->threshold = gain * (means[OBJECT] + means[BACKGROUND]) / 2;
}

static bool gob_classifier_train(FollowClassifier *classifier, const TrainingPatch *patches,
                                 int count)
{
    HogSample samples[MAX_PATCHES], reweighted[MAX_PATCHES];
    list_hog_samples(samples, patches, count, classifier->scratch);
    for (int m = 0; m < WEAK_CLASSIFIERS; m++) {
        if (m % CHAIN == 0)
            memcpy(reweighted, samples, (size_t)count * sizeof *samples);
        if (!choose_block(classifier, m, reweighted, count))
            return false;
        limit_slope(&classifier->blocks[m], samples, count);
    }
    return true;
}

static void gob_classifier_update(FollowClassifier *classifier, const TrainingPatch *patches,
                                  int count)
{
    GobSettings settings = GOB_FOR_FRAMES;
    settings.width = classifier->window->width;
    settings.height = classifier->window->height;
    HogSample samples[MAX_PATCHES], reweighted[MAX_PATCHES];
    list_hog_samples(samples, patches, count, classifier->scratch);
    for (int m = 0; m < WEAK_CLASSIFIERS; m += CHAIN) {
        memcpy(reweighted, samples, (size_t)count * sizeof *samples);
        gob_update(&classifier->blocks[m], CHAIN, reweighted, count, &settings);
    }
}

static float gob_classifier_score(const FollowClassifier *classifier, const SearchRegion *region,
                                  Shift shift)
{
    Patch patch =
        patch_shifted(search_region_integrate(region, classifier->scratch), shift.x, shift.y);
    return blocks_score(classifier->blocks, WEAK_CLASSIFIERS, patch) / WEAK_CLASSIFIERS;
}

static void gob_classifier_respond(const FollowClassifier *classifier, const SearchRegion *region,
                                   ResponseMap *map)
{
    response_map_of_blocks(classifier->blocks, WEAK_CLASSIFIERS, classifier->window,
                           search_region_integrate(region, classifier->scratch), map);
}

const ClassifierOps GOB_CLASSIFIER = {gob_classifier_train, gob_classifier_update,
                                      gob_classifier_score, gob_classifier_respond};

/* ---- OB, the baseline: a row of selectors over random stumps (Algorithm 3) ---- */

/* Of each class in one frame. Against the selectors' memory, it sets how fast they adapt. */
static const float IMPORTANCE = 2;

/* Over the first frame, so that its samples outweigh the stumps' initial estimates. */
enum { FIRST_PASSES = 10 };

enum { MAX_SAMPLE = WINDOW_MAX_SIDE * CHANNELS * WINDOW_MAX_SIDE };

static void ob_classifier_update(FollowClassifier *classifier, const TrainingPatch *patches,
                                 int count)
{
    for (const TrainingPatch *patch = patches; patch < patches + count; patch++) {
        uint8_t sample[MAX_SAMPLE];
        search_region_cut(patch->region, patch->shift, sample);
        selectors_learn(classifier->selectors, WEAK_CLASSIFIERS, classifier->window, sample,
                        patch->label, IMPORTANCE * patch->weight, &classifier->random);
    }
    selectors_hypotheses(classifier->selectors, WEAK_CLASSIFIERS, classifier->hypotheses);
}

static bool ob_classifier_train(FollowClassifier *classifier, const TrainingPatch *patches,
                                int count)
{
    if (!classifier->selectors)
        classifier->selectors = malloc(WEAK_CLASSIFIERS * sizeof(Selector));
    if (!classifier->selectors)
        return false;
    selectors_init(classifier->selectors, WEAK_CLASSIFIERS, classifier->window,
                   &classifier->random);
    for (int pass = 0; pass < FIRST_PASSES; pass++)
        ob_classifier_update(classifier, patches, count);
    return true;
}

static float ob_classifier_score(const FollowClassifier *classifier, const SearchRegion *region,
                                 Shift shift)
{
    float total = 0;
    for (int i = 0; i < WEAK_CLASSIFIERS; i++)
        total += classifier->hypotheses[i].weight;
    uint8_t sample[MAX_SAMPLE];
    search_region_cut(region, shift, sample);
    return total > 0 ? hypotheses_vote(classifier->hypotheses, WEAK_CLASSIFIERS, sample) / total
                     : 0;
}

static void ob_classifier_respond(const FollowClassifier *classifier, const SearchRegion *region,
                                  ResponseMap *map)
{
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++)
            map->at[y][x] = ob_classifier_score(classifier, region, (Shift){x - REACH, y - REACH});
    }
}

const ClassifierOps OB_CLASSIFIER = {ob_classifier_train, ob_classifier_update, ob_classifier_score,
                                     ob_classifier_respond};
