#include "learner/offline/train.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "learner/boost/adaboost.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/online_boost.h"
#include "learner/boost/prune.h"
#include "learner/offline/align_labels.h"
#include "learner/offline/fit_window.h"
#include "learner/offline/mining.h"

/* Numbers of samples. Together they take about half a gigabyte, whatever the dataset. */
enum {
    OBJECT_SAMPLES = 30000,
    HELD_OUT_SAMPLES = 4000,
    RANDOM_BACKGROUND = 8000,
    HARD_NEGATIVES_PER_ROUND = 15000,
    VERIFIER_SAMPLES = 8000,  /* of each class */
    ANCHORS = 360,            /* of each class; they are most of the model file */
    PRETRAINING_PAIRS = 8000, /* for each member */
};

/* Trees in each round of bootstrapping. A small dataset gets fewer, or they would overfit. */
static const int TREE_COUNTS[] = {32, 128, 512, 1024, 2048};

enum { SAMPLES_PER_TREE = 4, SAMPLES_PER_BLOCK = 50, MAX_LAYERS = 64 };

/* These shares are of windows. An object fires many, so far fewer objects are lost. */
static const Pruning PRUNING = {.discarded = 0.06F, .per_layer = 0.002F};

/* A final model rejects no window that leans towards being an object, however much better the
 * held-out objects score. Earlier ones may: mining wants only their worst mistakes. */
enum { HIGHEST_THRESHOLD = -SCORE_ONE / 2 };

typedef struct {
    Model *model;
    Dataset aligned;
    Window window;
    Samples samples[CLASSES]; /* the background is in the order that it was mined */
    Samples held_out;
    Random random;
    Progress progress;
    Miner miner;
    char step[64];
} Trainer;

static void begin(Trainer *trainer, const char *step, int round, int rounds)
{
    snprintf(trainer->step, sizeof trainer->step, "round %d of %d: %s", round + 1, rounds, step);
    trainer->progress.step = trainer->step;
}

static bool align_to_guide(Trainer *trainer, const Model *guide, Error *error)
{
    const Dataset *given = trainer->miner.dataset;
    trainer->miner.dataset = &trainer->aligned;
    trainer->progress.step = "aligning the labels";
    return align_labels(given, guide->cascade, &trainer->progress, &trainer->aligned, error);
}

static bool gather(Trainer *trainer, Error *error)
{
    const Miner *miner = &trainer->miner;
    if (!fit_window_shape(miner->dataset, &trainer->window, error))
        return false;
    Samples empty = {.size = window_size(&trainer->window)};
    trainer->samples[BACKGROUND] = trainer->samples[OBJECT] = trainer->held_out = empty;
    trainer->model->anchors[BACKGROUND] = trainer->model->anchors[OBJECT] = empty;

    trainer->progress.step = "measuring the power law";
    if (!fit_power_law(miner->dataset, &trainer->window, &trainer->random, &trainer->progress,
                       error))
        return false;
    trainer->progress.step = "cutting out objects";
    if (!mine_positives(miner, TRAINING_OBJECTS, OBJECT_SAMPLES, &trainer->samples[OBJECT], error))
        return false;
    trainer->progress.step = "cutting out held-out objects";
    if (!mine_positives(miner, HELD_OUT_OBJECTS, HELD_OUT_SAMPLES, &trainer->held_out, error))
        return false;
    trainer->progress.step = "cutting out background";
    if (!mine_random_negatives(miner, RANDOM_BACKGROUND, &trainer->samples[BACKGROUND], error))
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
 * lie between 0.12 and 0.88. A detection is the best of its object's windows, and so is mostly
 * above.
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
    float gap = final ? fmaxf(quantile(scores, count, PRUNING.discarded), 0) : 0;
    cascade->calibration = (Calibration){median - 0.75F * gap, fmaxf(spread / 4 + gap / 12, 1)};
    free(scores);
    return true;
}

static bool set_thresholds(Layer *layers, int count, const Tree *trees, const Samples *objects,
                           bool final)
{
    if (!prune_set_thresholds(layers, 0, count, trees, objects, PRUNING))
        return false;
    for (int l = 0; final && l < count; l++)
        layers[l].reject_below = min_int(layers[l].reject_below, HIGHEST_THRESHOLD);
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
        adaboost_train(trees, tree_count, &trainer->window, trainer->samples, FULL_EFFORT,
                       &trainer->random, &trainer->progress) &&
        set_thresholds(layers, layer_count, trees, &trainer->held_out, final))
        model->cascade =
            cascade_new(&trainer->window, (Calibration){0, 1}, trees, layers, layer_count);
    free(trees);
    return model->cascade && calibrate_confidence(model->cascade, &trainer->held_out, final);
}

/* Bootstrapping: each cascade is trained afresh, with the hard negatives of all those before it. */
static bool bootstrap(Trainer *trainer, Error *error)
{
    int rounds = COUNT_OF(TREE_COUNTS);
    for (int round = 0; round < rounds; round++) {
        begin(trainer, "mining mistakes", round, rounds);
        if (round > 0 &&
            !mine_hard_negatives(&trainer->miner, trainer->model->cascade, HARD_NEGATIVES_PER_ROUND,
                                 &trainer->samples[BACKGROUND], error))
            return false;
        begin(trainer, "boosting", round, rounds);
        int trees = min_int(TREE_COUNTS[round], trainer->samples[OBJECT].count / SAMPLES_PER_TREE);
        if (!grow_cascade(trainer, trees, round == rounds - 1))
            return error_no_memory(error);
    }
    return true;
}

/* At most `count`, spread over those from `first` on. */
static bool copy_evenly(Samples *to, const Samples *from, int first, int count)
{
    int choice = from->count - first;
    count = min_int(count, choice);
    for (int i = 0; i < count; i++) {
        if (!samples_append(to, samples_at(from, first + (int)((int64_t)i * choice / count))))
            return false;
    }
    return true;
}

/* Background anchors are the finished cascade's mistakes, like the detections that the learner will
 * have to classify. Where it makes too few, random background fills up. */
static bool choose_anchors(Trainer *trainer, Error *error)
{
    Model *model = trainer->model;
    Samples fresh = {.size = trainer->held_out.size};
    trainer->progress.step = "choosing anchors";
    bool done = mine_hard_negatives(&trainer->miner, model->cascade, ANCHORS, &fresh, error) &&
                mine_random_negatives(&trainer->miner, ANCHORS - fresh.count, &fresh, error);
    if (done && !(copy_evenly(&model->anchors[BACKGROUND], &fresh, 0, ANCHORS) &&
                  copy_evenly(&model->anchors[OBJECT], &trainer->held_out, 0, ANCHORS)))
        done = error_no_memory(error);
    samples_release(&fresh);
    return done;
}

/* Member m draws on the m-th third of the objects, which are in the order of their images, and on
 * every third sample of the background, which grows harder towards its end. */
static void pretrain_member(OnlineClassifier *member, int m, const Trainer *trainer, Random random)
{
    const Samples *objects = &trainer->samples[OBJECT], *background = &trainer->samples[BACKGROUND];
    int own_objects = objects->count / COMMITTEE_SIZE;
    int own_background = background->count / COMMITTEE_SIZE;
    selectors_init(member->selectors, SELECTORS, &trainer->window, &random);
    for (int i = 0; i < min_int(PRETRAINING_PAIRS, objects->count); i++) {
        int object = m * own_objects + random_below(&random, own_objects);
        selectors_learn(member->selectors, SELECTORS, &trainer->window, samples_at(objects, object),
                        OBJECT, 1, &random);
        int other =
            (m + COMMITTEE_SIZE * random_below(&random, own_background)) % background->count;
        selectors_learn(member->selectors, SELECTORS, &trainer->window,
                        samples_at(background, other), BACKGROUND, 1, &random);
    }
}

static void pretrain_committee(Trainer *trainer)
{
    uint64_t seed = random_bits(&trainer->random);
    trainer->progress.step = "pre-training the committee";
    progress_report(&trainer->progress, 0, 1);
#pragma omp parallel for
    for (int m = 0; m < COMMITTEE_SIZE; m++)
        pretrain_member(&trainer->model->committee[m], m, trainer, random_branch(seed, m));
    progress_report(&trainer->progress, 1, 1);
}

/* Blocks beyond those that the samples can train vote 0, and give GOB room to learn. */
static bool boost_verifier(Trainer *trainer, const Samples samples[CLASSES])
{
    const Window *window = &trainer->window;
    HogBlock *blocks = trainer->model->verifier;
    HogSamples hog;
    bool done = hog_samples_init(&hog, window, samples[BACKGROUND].count + samples[OBJECT].count);
    if (done) {
        for (Class label = BACKGROUND; label < CLASSES; label++) {
            for (int i = 0; i < samples[label].count; i++)
                hog_samples_add(&hog, samples_at(&samples[label], i), label);
        }
        int count = clamp_int(samples[OBJECT].count / SAMPLES_PER_BLOCK, 1, VERIFIER_BLOCKS);
        BlockGrid grid = {window->width, window->height, .smallest = 2, .largest = 8, .stride = 2};
        done = gentleboost_train(blocks, count, grid, hog.items, hog.count, &trainer->random,
                                 &trainer->progress);
        for (int b = count; b < VERIFIER_BLOCKS; b++) {
            blocks[b] = blocks[b % count];
            blocks[b].direction = (HogDescriptor){0};
            blocks[b].threshold = 0;
        }
    }
    hog_samples_clear(&hog);
    return done;
}

/* The verifier only sees what the cascade lets through, so it learns the later, harder
 * background. */
static bool train_verifier(Trainer *trainer, Error *error)
{
    const Samples *all = trainer->samples;
    Samples chosen[CLASSES] = {{.size = all->size}, {.size = all->size}};
    trainer->progress.step = "training the verifier";
    bool done = copy_evenly(&chosen[BACKGROUND], &all[BACKGROUND], all[BACKGROUND].count / 2,
                            VERIFIER_SAMPLES) &&
                copy_evenly(&chosen[OBJECT], &all[OBJECT], 0, VERIFIER_SAMPLES) &&
                boost_verifier(trainer, chosen);
    samples_release(&chosen[BACKGROUND]);
    samples_release(&chosen[OBJECT]);
    return done || error_no_memory(error);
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
    if (settings->guide && !align_to_guide(trainer, settings->guide, error))
        return false;
    if (!gather(trainer, error) || !bootstrap(trainer, error) || !choose_anchors(trainer, error))
        return false;
    pretrain_committee(trainer);
    return train_verifier(trainer, error);
}

Model *train_model(const Dataset *dataset, const TrainSettings *settings, Error *error)
{
    Trainer trainer = {
        .model = calloc(1, sizeof(Model)),
        .random = {settings->seed},
        .progress = {.report = settings->progress, .context = settings->context},
    };
    trainer.miner = (Miner){dataset, &trainer.window, &trainer.random, &trainer.progress};
    bool done = trainer.model ? train(&trainer, settings, error) : error_no_memory(error);

    aligned_release(&trainer.aligned);
    samples_release(&trainer.held_out);
    for (Class label = BACKGROUND; label < CLASSES; label++)
        samples_release(&trainer.samples[label]);
    if (done)
        return trainer.model;
    model_free(trainer.model);
    return NULL;
}
