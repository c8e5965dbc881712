#include "learner/train.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "detector/numbers.h"
#include "learner/align.h"
#include "learner/equip.h"
#include "learner/floors.h"
#include "learner/forest.h"
#include "learner/harvest.h"
#include "learner/measure.h"
#include "learner/statistics.h"

/* Numbers of samples. Together they take about half a gigabyte, whatever the dataset. */
enum {
    OBJECT_SAMPLES = 30000,
    HELD_OUT_SAMPLES = 4000,
    RANDOM_BACKGROUND = 8000,
    MISTAKES_PER_ROUND = 15000,
};

/* Trees in each round of bootstrapping. A small dataset gets fewer: it could teach them nothing. */
static const int FOREST_SIZES[] = {32, 128, 512, 1024, 2048};

enum { SAMPLES_PER_TREE = 4, MAX_LAYERS = 64 };

/* These shares are of windows. An object fires many, so far fewer objects are lost. */
static const Pruning PRUNING = {.hopeless = 0.06F, .per_layer = 0.002F};

/* A final model rejects no window that leans towards being an object, however much better the
 * held-out objects score. Earlier ones may: mining wants only their worst mistakes. */
enum { HIGHEST_FLOOR = -SCORE_ONE / 2 };

typedef struct {
    Model *model;
    Dataset aligned;
    Window window;
    Samples samples[SIDES];
    Samples held_out;
    Random random;
    Progress progress;
    Harvest harvest;
    char step[64];
} Trainer;

static void begin(Trainer *trainer, const char *step, int round, int rounds)
{
    snprintf(trainer->step, sizeof trainer->step, "round %d of %d: %s", round + 1, rounds, step);
    trainer->progress.step = trainer->step;
}

static bool follow_guide(Trainer *trainer, const Model *guide, Error *error)
{
    const Dataset *given = trainer->harvest.dataset;
    trainer->harvest.dataset = &trainer->aligned;
    trainer->progress.step = "aligning the labels";
    return align_labels(given, guide->cascade, &trainer->progress, &trainer->aligned, error);
}

static bool gather(Trainer *trainer, Error *error)
{
    const Harvest *harvest = &trainer->harvest;
    if (!measure_shape(harvest->dataset, &trainer->window, error))
        return false;
    Samples empty = {.size = window_size(&trainer->window)};
    trainer->samples[BACKGROUND] = trainer->samples[OBJECT] = trainer->held_out = empty;
    trainer->model->anchors[BACKGROUND] = trainer->model->anchors[OBJECT] = empty;

    trainer->progress.step = "measuring the power law";
    if (!measure_power_law(harvest->dataset, &trainer->window, &trainer->random, &trainer->progress,
                           error))
        return false;
    trainer->progress.step = "cutting out objects";
    if (!harvest_objects(harvest, TRAINING_OBJECTS, OBJECT_SAMPLES, &trainer->samples[OBJECT],
                         error))
        return false;
    trainer->progress.step = "cutting out held-out objects";
    if (!harvest_objects(harvest, HELD_OUT_OBJECTS, HELD_OUT_SAMPLES, &trainer->held_out, error))
        return false;
    trainer->progress.step = "cutting out background";
    if (!harvest_background(harvest, RANDOM_BACKGROUND, &trainer->samples[BACKGROUND], error))
        return false;
    return trainer->samples[BACKGROUND].count > 0 ||
           error_set(error, "found no background to train on: add pictures without the class");
}

/* Layers grow with the work already spent on a window, so checking them stays a small part. */
static int cut_layers(Layer layers[MAX_LAYERS], int tree_count)
{
    int count = 0;
    for (int end = 0; end < tree_count; count++) {
        end = min_int(end + max_int(end / 4, 4), tree_count);
        layers[count].end = end;
    }
    return count;
}

/* Half the windows on held-out objects get a confidence above a half, and the middle half of them
 * lie between 0.12 and 0.88. A find is the best of its object's windows, and so is mostly above.
 *
 * The objects of an easy class all score far above zero, where boosting put the boundary. Unseen
 * ones will fall in that gap, so a final model spreads its confidence over it too. */
static bool calibrate_confidence(Cascade *cascade, const Samples *objects, bool final)
{
    int count = objects->count;
    float *scores = calloc((size_t)count, sizeof *scores);
    if (!scores)
        return false;
    for (int i = 0; i < count; i++)
        scores[i] = (float)cascade_score(cascade, samples_at(objects, i), NULL);
    float median = quantile(scores, count, 0.5F);
    float spread = quantile(scores, count, 0.75F) - quantile(scores, count, 0.25F);
    float gap = final ? fmaxf(quantile(scores, count, PRUNING.hopeless), 0) : 0;
    cascade->calibration = (Calibration){median - 0.75F * gap, fmaxf(spread / 4 + gap / 12, 1)};
    free(scores);
    return true;
}

static bool set_floors(Layer *layers, int count, const Tree *trees, const Samples *objects,
                       bool final)
{
    if (!floors_calibrate(layers, 0, count, trees, objects, PRUNING))
        return false;
    for (int l = 0; final && l < count; l++)
        layers[l].floor = min_int(layers[l].floor, HIGHEST_FLOOR);
    return true;
}

static bool grow_cascade(Trainer *trainer, int tree_count, bool final)
{
    Tree *trees = calloc((size_t)tree_count, sizeof *trees);
    Layer layers[MAX_LAYERS];
    int layer_count = cut_layers(layers, tree_count);

    Model *model = trainer->model;
    cascade_release(model->cascade);
    model->cascade = NULL;
    if (trees &&
        forest_grow(trees, tree_count, &trainer->window, trainer->samples, &trainer->random,
                    &trainer->progress) &&
        set_floors(layers, layer_count, trees, &trainer->held_out, final))
        model->cascade =
            cascade_new(&trainer->window, (Calibration){0, 1}, trees, layers, layer_count);
    free(trees);
    return model->cascade && calibrate_confidence(model->cascade, &trainer->held_out, final);
}

/* Bootstrapping: each forest is trained afresh, with the mistakes of all those before it. */
static bool bootstrap(Trainer *trainer, Error *error)
{
    int rounds = COUNT_OF(FOREST_SIZES);
    for (int round = 0; round < rounds; round++) {
        begin(trainer, "mining mistakes", round, rounds);
        if (round > 0 &&
            !harvest_mistakes(&trainer->harvest, trainer->model->cascade, MISTAKES_PER_ROUND,
                              &trainer->samples[BACKGROUND], error))
            return false;
        begin(trainer, "boosting", round, rounds);
        int trees = min_int(FOREST_SIZES[round], trainer->samples[OBJECT].count / SAMPLES_PER_TREE);
        if (!grow_cascade(trainer, trees, round == rounds - 1))
            return error_no_memory(error);
    }
    return true;
}

/* With a thread a core, libgomp spins at every barrier, and on a busy machine that made training
 * six times slower. With more threads than cores it sleeps (see GOMP_SPINCOUNT). */
static void avoid_spinning(void)
{
    if (omp_get_max_threads() == omp_get_num_procs())
        omp_set_num_threads(omp_get_num_procs() + 1);
}

static bool train(Trainer *trainer, const TrainSettings *settings, Error *error)
{
    const char *label = settings->label;
    if (strlen(label) > LABEL_MAX)
        return error_set(error, "the label is longer than %d bytes", LABEL_MAX);
    memcpy(trainer->model->label, label, strlen(label) + 1);

    avoid_spinning();
    if (settings->guide && !follow_guide(trainer, settings->guide, error))
        return false;
    return gather(trainer, error) && bootstrap(trainer, error) &&
           equip_model(trainer->model, &trainer->harvest, trainer->samples, &trainer->held_out,
                       error);
}

Model *train_model(const Dataset *dataset, const TrainSettings *settings, Error *error)
{
    Trainer trainer = {
        .model = calloc(1, sizeof(Model)),
        .random = {settings->seed},
        .progress = {.report = settings->progress, .context = settings->context},
    };
    trainer.harvest = (Harvest){dataset, &trainer.window, &trainer.random, &trainer.progress};
    bool done = trainer.model ? train(&trainer, settings, error) : error_no_memory(error);

    aligned_release(&trainer.aligned);
    samples_release(&trainer.held_out);
    for (Side side = BACKGROUND; side < SIDES; side++)
        samples_release(&trainer.samples[side]);
    if (done)
        return trainer.model;
    model_free(trainer.model);
    return NULL;
}
