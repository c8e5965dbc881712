#include "learner/student/growth.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "base/yield.h"
#include "learner/student/ensemble.h"
#include "learner/student/shapes.h"

/* Small members find the first mistakes. Mining ends when a round finds few, or after so many. */
enum { FIRST_TREES = 12, FEW_MISTAKES = 12 };
static const int TREES = 96;
static const int MAX_ROUNDS = 4;

/* With less background than this, windows are drawn at random first. */
enum { MIN_BACKGROUND = 200 };

/* A cascade scans from a little below the smallest objects, where it would find their parts, to
 * well above the largest. */
static const float RARE_SIZE = 0.02F;
static const float SMALLER = 0.85F;
static const float LARGER = 1.6F;

/* The checks. No held-out background may be detected with more than the first log odds, or the
 * threshold is raised; it must then still find this share of the held-out objects, and nearly as
 * many of all objects as the live cascades do. */
static const float MAX_FALSE_LOG_ODDS = 2.5F;
static const float MIN_RECALL = 0.2F;
static const float RECALL_NOISE = 0.05F;

/* Copies of a few corrections score far higher than another view of the same person. A cascade that
 * has had nothing else is given this much, before the checks. */
static const float CORRECTED_LOG_ODDS = 2.5F;

/* An exported model comes without its examples. Its cascades stay until there are this many again,
 * as a share. */
static const float MIN_KNOWN = 0.33F;

typedef struct {
    const Growth *growth;
    ExampleList lists[CLASSES];
    Ensemble *ensembles[MAX_SHAPES];
    LearnedCascades cascades; /* in the same order */
    UpdateReport *report;
} Candidate;

void growth_select(const Growth *growth, Class kind, ExampleList *list)
{
    example_store_select(growth->store, growth->label, growth->light, kind, list);
    for (int i = 0; i < growth->corrected->count && list->count < LIST_CAPACITY; i++) {
        Example *example = (Example *)samples_at(growth->corrected, i);
        if (example->kind == kind && strcmp(example->label, growth->label) == 0)
            list->items[list->count++] = example;
    }
}

bool growth_store_mined(const Growth *growth)
{
    Samples *mined = &growth->miner->background;
    for (; mined->count > 0; mined->count--) {
        yield_point();
        if (!example_store_add(growth->store, (Example *)samples_at(mined, mined->count - 1),
                               growth->miner->random))
            return false;
    }
    return true;
}

float learned_log_odds(const LearnedCascades *learned, const char *label, const Example *example)
{
    yield_point();
    float highest = -INFINITY;
    for (const LearnedCascade *item = learned->items; item < learned->items + learned->count;
         item++) {
        if (item->label != label)
            continue;
        uint8_t sample[PATCH_SIZE];
        example_sample(example, &item->cascade->window, false, sample);
        bool passed;
        int score = cascade_score(item->cascade, sample, &passed);
        if (passed || example->kind == BACKGROUND)
            highest = fmaxf(highest, cascade_log_odds(item->cascade, (float)score));
    }
    return highest;
}

/* ---- Training ---- */

static void fit_sizes(LearnedCascade *learned, const ExampleList *objects, float aspect)
{
    float cells[LIST_CAPACITY];
    int count = 0;
    for (int i = 0; i < objects->count; i++) {
        if (shape_suits(aspect, objects->items[i]))
            cells[count++] = objects->items[i]->cell;
    }
    learned->smallest = fmaxf(quantile(cells, count, RARE_SIZE) * SMALLER, 1.0F / FRAME_MAX_SIDE);
    learned->largest = quantile(cells, count, 1 - RARE_SIZE) * LARGER;
}

static bool assemble(Candidate *candidate, int shape)
{
    Cascade *cascade = ensemble_cascade(candidate->ensembles[shape]);
    if (!cascade)
        return false;
    cascade_release(candidate->cascades.items[shape].cascade);
    candidate->cascades.items[shape].cascade = cascade;
    return true;
}

static bool train(Candidate *candidate, int shape, int trees)
{
    const Growth *growth = candidate->growth;
    for (Class kind = BACKGROUND; kind < CLASSES; kind++)
        growth_select(growth, kind, &candidate->lists[kind]);
    return ensemble_train(candidate->ensembles[shape], candidate->lists, trees,
                          growth->miner->random, growth->cancel) &&
           assemble(candidate, shape);
}

typedef bool Mining(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept);

static bool mine(const Candidate *candidate, int shape, Mining *mining)
{
    const Growth *growth = candidate->growth;
    growth->miner->unlabelled.count = 0;
    for (int s = 0; s < growth->kept_frames->count; s++) {
        if (!growth->kept_frames->items[s]->held_out &&
            !mining(growth->miner, &candidate->cascades.items[shape],
                    growth->kept_frames->items[s]))
            return false;
    }
    return true;
}

/* Returns the number of new labels, or -1 when out of memory. */
static int find_labels(Candidate *candidate, int shape)
{
    const Growth *growth = candidate->growth;
    Miner *miner = growth->miner;
    if (!mine(candidate, shape, miner_search))
        return -1;
    int mined = miner->background.count;
    int taught = growth->tritrain
                     ? ensemble_tritrain(candidate->ensembles[shape], &candidate->lists[BACKGROUND],
                                         &miner->unlabelled, miner->random)
                     : 0;
    candidate->report->rounds += taught > 0;
    return taught >= 0 && growth_store_mined(growth) ? mined + taught / COMMITTEE_SIZE : -1;
}

/* The first training only needs to find what looks nothing like the objects. */
static bool start_background(Candidate *candidate, int shape)
{
    const Growth *growth = candidate->growth;
    Ensemble *ensemble = candidate->ensembles[shape];
    ensemble->tree_count = 1;
    ensemble->calibration.scale = 1;
    if (!assemble(candidate, shape) || !mine(candidate, shape, miner_draw) ||
        !growth_store_mined(growth))
        return false;
    growth_select(growth, BACKGROUND, &candidate->lists[BACKGROUND]);
    return candidate->lists[BACKGROUND].count == 0 ||
           (train(candidate, shape, FIRST_TREES) && mine(candidate, shape, miner_search) &&
            growth_store_mined(growth));
}

static bool grow_shape(Candidate *candidate, int shape)
{
    for (int round = 1; !is_cancelled(candidate->growth->cancel); round++) {
        if (!train(candidate, shape, TREES))
            return false;
        int found = round < MAX_ROUNDS ? find_labels(candidate, shape) : 0;
        if (found < FEW_MISTAKES)
            return found >= 0;
    }
    return true;
}

/* ---- Checks ---- */

static bool raise_threshold(Candidate *candidate, int shape)
{
    const Growth *growth = candidate->growth;
    float worst = -INFINITY;
    for (int s = 0; s < growth->kept_frames->count; s++) {
        if (growth->kept_frames->items[s]->held_out &&
            !miner_try(growth->miner, &candidate->cascades.items[shape],
                       growth->kept_frames->items[s], &worst))
            return false;
    }
    Calibration *calibration = &candidate->ensembles[shape]->calibration;
    calibration->midpoint += fmaxf(worst - MAX_FALSE_LOG_ODDS, 0) * calibration->scale;
    return assemble(candidate, shape);
}

static float share_found(const LearnedCascades *learned, const Candidate *candidate)
{
    const ExampleList *objects = &candidate->lists[OBJECT];
    int found = 0;
    for (int i = 0; i < objects->count; i++)
        found += learned_log_odds(learned, candidate->growth->label, objects->items[i]) > 0;
    return (float)found / (float)objects->count;
}

/* Adds the serial numbers of the held-out objects that it finds. */
static void find_held_out(const Ensemble *ensemble, GHashTable *found)
{
    for (int i = 0; i < ensemble->objects.count; i++) {
        if (ensemble_held_out_log_odds(ensemble, i) > 0)
            g_hash_table_add(found, (void *)(intptr_t)ensemble->objects.items[i]->serial);
    }
}

/* Those of corrections are not stored, and have no positive serial number. */
static int count_taught(const ExampleList *objects)
{
    int count = 0;
    for (int i = 0; i < objects->count; i++)
        count += objects->items[i]->serial > 0;
    return count;
}

/* -1 if it has no cascades for the label. */
static int taught_before(const LearnedCascades *live, const char *label)
{
    for (int i = 0; i < live->count; i++) {
        if (live->items[i].label == label)
            return live->items[i].taught;
    }
    return -1;
}

static UpdateOutcome validate(Candidate *candidate, const LearnedCascades *live, float recall)
{
    const ExampleList *objects = &candidate->lists[OBJECT];
    int model_found = 0;
    for (int i = 0; i < objects->count; i++)
        model_found += objects->items[i]->model_found != 0;
    for (int shape = 0; shape < candidate->cascades.count; shape++) {
        candidate->cascades.items[shape].taught = count_taught(objects);
        candidate->cascades.items[shape].recall = recall;
        candidate->cascades.items[shape].model_recall = (float)model_found / (float)objects->count;
    }
    if (recall < MIN_RECALL)
        return UPDATE_UNPROVEN;
    return share_found(&candidate->cascades, candidate) <
                   share_found(live, candidate) - RECALL_NOISE
               ? UPDATE_NO_BETTER
               : UPDATE_KEPT;
}

/* So that the store keeps the background that is hardest for the newest cascades. */
static void rate_background(Candidate *candidate)
{
    ExampleList *background = &candidate->lists[BACKGROUND];
    growth_select(candidate->growth, BACKGROUND, background);
    for (int i = 0; i < background->count; i++)
        background->items[i]->hardness =
            learned_log_odds(&candidate->cascades, candidate->growth->label, background->items[i]);
}

static bool grow(Candidate *candidate, const LearnedCascades *live, UpdateOutcome *outcome)
{
    const Growth *growth = candidate->growth;
    ExampleList *lists = candidate->lists;
    growth_select(growth, OBJECT, &lists[OBJECT]);
    float aspects[MAX_SHAPES];
    int shapes = shapes_fit(&lists[OBJECT], aspects), objects = lists[OBJECT].count;
    int before = taught_before(live, growth->label);
    bool withdrawn = before == 0 && objects == 0; /* the corrections that they came from */
    *outcome = withdrawn ? UPDATE_KEPT : UPDATE_UNPROVEN;
    if (shapes == 0 || (float)count_taught(&lists[OBJECT]) < MIN_KNOWN * (float)before)
        return true;
    for (int shape = 0; shape < shapes; shape++) {
        LearnedCascade *learned = &candidate->cascades.items[candidate->cascades.count++];
        learned->label = growth->label;
        fit_sizes(learned, &lists[OBJECT], aspects[shape]);
    }

    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (int shape = 0; shape < shapes; shape++) {
        candidate->ensembles[shape] = ensemble_new(growth->miner->model, aspects[shape]);
        growth_select(growth, BACKGROUND, &lists[BACKGROUND]);
        if (!candidate->ensembles[shape] ||
            (lists[BACKGROUND].count < MIN_BACKGROUND && !start_background(candidate, shape)))
            return false;
        if (lists[BACKGROUND].count == 0)
            return true;
        if (!grow_shape(candidate, shape))
            return false;
        if (is_cancelled(growth->cancel)) {
            *outcome = UPDATE_CANCELLED;
            return true;
        }
        Calibration *calibration = &candidate->ensembles[shape]->calibration;
        if (count_taught(&lists[OBJECT]) == 0)
            calibration->midpoint -= CORRECTED_LOG_ODDS * calibration->scale;
        if (!assemble(candidate, shape) || !raise_threshold(candidate, shape))
            return false;
        find_held_out(candidate->ensembles[shape], found);
    }
    rate_background(candidate);
    candidate->report->positives += objects;
    candidate->report->negatives += lists[BACKGROUND].count;
    *outcome = validate(candidate, live, (float)g_hash_table_size(found) / (float)objects);
    return true;
}

bool growth_run(const Growth *growth, LearnedCascades *live, UpdateOutcome *outcome,
                UpdateReport *report)
{
    Candidate candidate = {growth, .report = report};
    bool done = grow(&candidate, live, outcome);
    if (done && *outcome == UPDATE_KEPT)
        learned_cascades_replace(live, growth->label, &candidate.cascades);
    learned_cascades_release(&candidate.cascades);
    for (int shape = 0; shape < MAX_SHAPES; shape++)
        ensemble_free(candidate.ensembles[shape]);
    return done;
}
