/* One run of the experiment in section 6.1 of Liu and Yu (2007), as CSV. scripts/gob-experiment
 * repeats it, and draws the result.
 *
 * Usage: gob-experiment PICTURES MODEL SEED, where the model lends only its window. */
#include <glib.h>
#include <stdio.h>
#include <time.h>

#include "base/numbers.h"
#include "base/statistics.h"
#include "bench/crops.h"
#include "dataset/load.h"
#include "detector/model.h"
#include "learner/boost/gentleboost.h"
#include "learner/boost/gob.h"

enum { BLOCKS = 100, SMALLEST_CELL = 2, LARGEST_CELL = 8, GRID_STRIDE = 2 };

/* After this many updates, there is taken to be no room to retrain on everything. */
enum { FULL_RETRAININGS = 2 };

static const float FALSE_ALARM_RATES[] = {0.1F, 0.05F, 0.01F, 0.005F};

typedef struct {
    HogBlock blocks[BLOCKS];
} StrongClassifier;

typedef struct {
    Crops crops;
    BlockGrid grid;
    Random random;
} Experiment;

/* A copy of some sets, for boosting to weigh and sort. g_free the HOG samples. */
typedef struct {
    HogSample *hog_samples;
    int count;
} CropSet;

static CropSet copy_sets(const Crops *crops, int first_set, int last_set)
{
    int start = crops->starts[first_set], count = crops->starts[last_set + 1] - start;
    return (CropSet){g_memdup2(crops->hog_samples + start, (size_t)count * sizeof(HogSample)),
                     count};
}

/* OFB, on everything up to this set. */
static bool retrain(Experiment *experiment, StrongClassifier *classifier, int set)
{
    CropSet all = copy_sets(&experiment->crops, 0, set);
    bool done = gentleboost_train(classifier->blocks, BLOCKS, experiment->grid, all.hog_samples,
                                  all.count, &experiment->random, &(Progress){0});
    g_free(all.hog_samples);
    return done;
}

/* OFSB, on as many of them as the last full retraining had. */
static bool retrain_selectively(Experiment *experiment, StrongClassifier *classifier, int set)
{
    CropSet all = copy_sets(&experiment->crops, 0, set);
    int room = experiment->crops.starts[FULL_RETRAININGS + 1];
    bool done = gentleboost_select(classifier->blocks, BLOCKS, all.hog_samples, all.count) &&
                gentleboost_train(classifier->blocks, BLOCKS, experiment->grid, all.hog_samples,
                                  room, &experiment->random, &(Progress){0});
    g_free(all.hog_samples);
    return done;
}

/* GOB, on this set alone. */
static bool update(Experiment *experiment, StrongClassifier *classifier, int set)
{
    CropSet newest = copy_sets(&experiment->crops, set, set);
    GobSettings settings = GOB_FOR_BATCHES;
    settings.width = experiment->grid.width;
    settings.height = experiment->grid.height;
    gob_update_batch(classifier->blocks, BLOCKS, newest.hog_samples, newest.count, &settings);
    g_free(newest.hog_samples);
    return true;
}

static void print_detection_rates(const Crops *crops, const StrongClassifier *classifier)
{
    int start = crops->starts[TEST_SET], end = crops->starts[TEST_SET + 1], counts[CLASSES] = {0};
    float *scores[CLASSES] = {g_new0(float, end - start), g_new0(float, end - start)};
    for (const HogSample *each = crops->hog_samples + start; each < crops->hog_samples + end;
         each++)
        scores[each->label][counts[each->label]++] =
            blocks_score(classifier->blocks, BLOCKS, each->patch);

    for (int i = 0; i < COUNT_OF(FALSE_ALARM_RATES); i++) {
        float threshold =
            quantile(scores[BACKGROUND], counts[BACKGROUND], 1 - FALSE_ALARM_RATES[i]);
        int detected = 0;
        for (int n = 0; n < counts[OBJECT]; n++)
            detected += scores[OBJECT][n] > threshold;
        printf(",%.3f", 100.0 * detected / counts[OBJECT]);
    }
    g_free(scores[OBJECT]);
    g_free(scores[BACKGROUND]);
}

typedef bool LearnFunction(Experiment *experiment, StrongClassifier *classifier, int set);

/* Learns, tests and prints a row. The time is that of every thread. False when out of memory. */
static bool measure(Experiment *experiment, const char *name, LearnFunction *learn,
                    StrongClassifier *classifier, int set)
{
    clock_t start = clock();
    if (!learn(experiment, classifier, set))
        return false;
    printf("%s,%d,%.4f", name, set, (double)(clock() - start) / CLOCKS_PER_SEC);
    print_detection_rates(&experiment->crops, classifier);
    putchar('\n');
    return true;
}

/* The paper's Figure 4, and then OFB on everything. */
static bool compare_methods(Experiment *experiment)
{
    fputs("method,set,seconds", stdout);
    for (int i = 0; i < COUNT_OF(FALSE_ALARM_RATES); i++)
        printf(",%g", FALSE_ALARM_RATES[i]);
    putchar('\n');

    StrongClassifier offline = {0};
    bool done = measure(experiment, "start", retrain, &offline, 0);
    StrongClassifier online = offline;
    for (int set = 1; done && set <= UPDATES; set++) {
        LearnFunction *method = set <= FULL_RETRAININGS ? retrain : retrain_selectively;
        done = measure(experiment, "retrained", method, &offline, set) &&
               measure(experiment, "gob", update, &online, set);
    }
    return done && measure(experiment, "full", retrain, &offline, UPDATES);
}

static void describe(const Experiment *experiment)
{
    const Crops *crops = &experiment->crops;
    int people = 0;
    for (int i = 0; i < crops->starts[SETS]; i++)
        people += crops->hog_samples[i].label == OBJECT;
    fprintf(stderr, "%d crops of people and %d of background, %dx%d cells; %d blocks out of %d\n",
            people, crops->starts[SETS] - people, experiment->grid.width, experiment->grid.height,
            BLOCKS, block_grid_size(experiment->grid));
}

static bool run(const Dataset *dataset, const Window *window, uint64_t seed, Error *error)
{
    Experiment experiment = {
        .grid = {window->width, window->height, SMALLEST_CELL, LARGEST_CELL, GRID_STRIDE},
        .random = {seed},
    };
    bool done = crops_cut(&experiment.crops, dataset, window, &experiment.random, error);
    if (done) {
        describe(&experiment);
        done = compare_methods(&experiment) || error_no_memory(error);
    }
    crops_clear(&experiment.crops);
    return done;
}

int main(int argc, char **argv)
{
    guint64 seed;
    if (argc != 4 || !g_ascii_string_to_unsigned(argv[3], 10, 0, G_MAXUINT64, &seed, NULL)) {
        fputs("usage: gob-experiment PICTURES MODEL SEED\n", stderr);
        return 2;
    }
    Error error;
    TrainingSetQuery query = {.data = (const char *[]){argv[1]}, .data_count = 1, .first = 1};
    Model *model = model_load(argv[2], &error);
    TrainingSet *images = model ? training_set_load(&query, &error) : NULL;
    bool done = images && run(training_set_dataset(images), &model->cascade->window, seed, &error);
    if (!done)
        fprintf(stderr, "gob-experiment: %s\n", error.message);
    training_set_free(images);
    model_free(model);
    return done ? 0 : 1;
}
