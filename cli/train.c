/* egret train: labelled pictures in, a model out. */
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
    Words data, negatives;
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

static TrainingSet *gather(Error *error)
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
    TrainingSet *stills = training_set_load(&query, error);
    progress_bar_erase(&progress_bar);
    return stills;
}

static void describe(const TrainingSet *stills)
{
    const GPtrArray *unfit = training_set_unfit(stills);
    for (guint i = 0; i < MIN(unfit->len, UNFIT_SHOWN); i++)
        fprintf(stderr, "Left out %s\n", (const char *)unfit->pdata[i]);
    if (unfit->len > UNFIT_SHOWN)
        fprintf(stderr, "Left out %u more boxes that do not fit\n", unfit->len - UNFIT_SHOWN);

    TrainingSetCount count = training_set_count(stills);
    fprintf(stderr, "Learning '%s' from %d examples in %d pictures, and %d pictures without it\n",
            training_set_label(stills), count.examples, count.labelled, count.negatives);
}

static void show_progress(void *progress_bar, const char *step, int done, int total)
{
    progress_bar_show(progress_bar, (double)done / MAX(total, 1), "%s", step);
}

static Model *train_with_progress(const TrainingSet *stills, const Model *guide, Error *error)
{
    ProgressBar progress_bar = progress_bar_start();
    TrainSettings settings = {
        .label = training_set_label(stills),
        .seed = (uint64_t)options.seed,
        .guide = guide,
        .progress = show_progress,
        .context = &progress_bar,
    };
    Model *model = train_model(training_set_dataset(stills), &settings, error);
    progress_bar_erase(&progress_bar);
    return model;
}

/* detect looks for nothing under its --min-height, whatever the model has learned. */
static void advise_height(const TrainingSet *stills)
{
    float low = training_set_height(stills, OUTLYING_SHARE);
    float high = training_set_height(stills, 1 - OUTLYING_SHARE);
    fprintf(stderr,
            "Most labelled objects are %.0f to %.0f pixels tall. To find such objects, give detect "
            "--min-height %.0f\n",
            low, high, low);
}

static bool train_and_save(const TrainingSet *stills, const Model *guide, Error *error)
{
    if (!output_check_spares_all(options.output, training_set_sources(stills), error))
        return false;
    describe(stills);
    Model *model = train_with_progress(stills, guide, error);
    bool saved = model && model_save(model, options.output, error);
    model_free(model);
    if (saved)
        advise_height(stills);
    return saved;
}

static Status run(Words operands G_GNUC_UNUSED, Error *error)
{
    if (!command_check_span(options.first, options.last, error))
        return STATUS_USAGE;
    if (!output_check_replaceable(options.output, error) ||
        !output_check_spares(options.output, options.guide, error))
        return STATUS_FAILED;
    Model *guide = options.guide ? model_load(options.guide, error) : NULL;
    TrainingSet *stills = guide || !options.guide ? gather(error) : NULL;
    bool saved = stills && train_and_save(stills, guide, error);
    training_set_free(stills);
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
