/* egret train: labelled images in, a model out. */
#include <limits.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "dataset/load.h"
#include "detector/model.h"
#include "learner/offline/train.h"

/* The advice on height leaves out this share of the objects at each end. */
#define OUTLYING_SHARE 0.02F

enum { UNFIT_SHOWN = 10 };

static struct {
    StringList data, negatives;
    const char *label, *guide, *output;
    int first, last, max_unfit, seed;
} options = {.first = 1, .max_unfit = 10, .seed = 1};

static const Option OPTIONS[] = {
    {"data", "PATH", "folders of boxes.csv, MOT, YOLO, VOC or COCO labels, or of crops",
     .required = true, .list = &options.data},
    {"negatives", "DIR", "more folders of pictures without the class", .list = &options.negatives},
    {"label", "NAME", "the class to learn, if the boxes have several", .text = &options.label},
    {"first", "N", "first picture or frame to use of each set", .integer = &options.first, .min = 1,
     .max = INT_MAX},
    {"last", "N", "last picture or frame to use of each set", .integer = &options.last, .min = 1,
     .max = INT_MAX},
    {"max-unfit", "PERCENT",
     "leave out up to this share of a set's boxes for being tiny, outside their picture or without "
     "one",
     .integer = &options.max_unfit, .max = 100},
    {"align", "MODEL", "first move loose boxes to where this model finds them",
     .text = &options.guide},
    {"seed", "N", "the same seed and data give the same model", .integer = &options.seed,
     .max = INT_MAX},
    {"output", "MODEL", "where to write the model", 'o', .required = true, .text = &options.output},
    {0},
};

static TrainingSet *load(Error *error)
{
    TrainingSetQuery query = {
        .data = options.data.items,
        .data_count = options.data.count,
        .negatives = options.negatives.items,
        .negative_count = options.negatives.count,
        .label = options.label,
        .first = options.first,
        .last = options.last,
        .max_unfit = options.max_unfit,
    };
    ProgressBar progress_bar = progress_bar_start();
    progress_bar_show(&progress_bar, UNKNOWN_SHARE, "reading the labels");
    TrainingSet *training = training_set_load(&query, error);
    progress_bar_erase(&progress_bar);
    return training;
}

static void describe(const TrainingSet *training)
{
    const GPtrArray *unfit = training_set_unfit(training);
    for (guint i = 0; i < MIN(unfit->len, UNFIT_SHOWN); i++)
        fprintf(stderr, "Left out %s\n", (const char *)unfit->pdata[i]);
    if (unfit->len > UNFIT_SHOWN)
        fprintf(stderr, "Left out %u more boxes that do not fit\n", unfit->len - UNFIT_SHOWN);

    TrainingSetCount count = training_set_count(training);
    fprintf(stderr, "Learning '%s' from %d examples in %d pictures, and %d pictures without it\n",
            training_set_label(training), count.examples, count.labelled, count.negatives);
}

static void show_progress(void *progress_bar, const char *step, int done, int total)
{
    progress_bar_show(progress_bar, (double)done / MAX(total, 1), "%s", step);
}

static Model *train_with_progress(const TrainingSet *training, const Model *guide, Error *error)
{
    ProgressBar progress_bar = progress_bar_start();
    TrainSettings settings = {
        .label = training_set_label(training),
        .seed = (uint64_t)options.seed,
        .guide = guide,
        .progress = show_progress,
        .context = &progress_bar,
    };
    Model *model = train_model(training_set_dataset(training), &settings, error);
    progress_bar_erase(&progress_bar);
    return model;
}

/* detect looks for nothing under its --min-height, whatever the model has learned. */
static void advise_height(const TrainingSet *training)
{
    float low = training_set_height(training, OUTLYING_SHARE);
    float high = training_set_height(training, 1 - OUTLYING_SHARE);
    fprintf(stderr,
            "Most labelled objects are %.0f to %.0f pixels tall. To find such objects, give detect "
            "--min-height %.0f\n",
            low, high, low);
}

static bool train_and_save(const TrainingSet *training, const Model *guide, Error *error)
{
    if (!output_check_distinct_all(options.output, training_set_sources(training), error))
        return false;
    describe(training);
    Model *model = train_with_progress(training, guide, error);
    bool saved = model && model_save(model, options.output, error);
    model_free(model);
    if (saved)
        advise_height(training);
    return saved;
}

static Status run(StringList operands G_GNUC_UNUSED, Error *error)
{
    if (!command_check_span(options.first, options.last, error))
        return STATUS_USAGE;
    if (!output_check_replaceable(options.output, error) ||
        !output_check_distinct(options.output, options.guide, error))
        return STATUS_FAILED;
    Model *guide = options.guide ? model_load(options.guide, error) : NULL;
    TrainingSet *training = guide || !options.guide ? load(error) : NULL;
    bool saved = training && train_and_save(training, guide, error);
    training_set_free(training);
    model_free(guide);
    return saved ? STATUS_DONE : STATUS_FAILED;
}

static const Example EXAMPLES[] = {
    {"Learn one class of a labelled folder",
     "egret train --data yard --negatives empty --label car -o car.model"},
    {"Then use the model", "egret detect street.mp4 --model car.model --min-height 20"},
    {0},
};

const Command TRAIN_COMMAND = {
    .name = "train",
    .summary = "Train a model of any class from labelled pictures",
    .details = "It needs at least 12 labelled objects and wants hundreds, with about as many "
               "pictures that lack the class. It takes a minute or two on two cores.",
    .examples = EXAMPLES,
    .options = OPTIONS,
    .run = run,
};
