#include "dataset/load.h"

#include <glib.h>

#include "base/statistics.h"
#include "dataset/validate.h"
#include "media/image/image.h"

/* For crops and unnamed boxes, when nothing else names the class. */
#define DEFAULT_LABEL "object"

/* For the frames of all videos together: 170 frames of 1080p, or 1,100 of 640x480. */
#define VIDEO_BYTES ((size_t)512 << 20)

struct TrainingSet {
    Dataset dataset;    /* a view of `all` */
    GArray *all;        /* of LabelledImage */
    GPtrArray *sources; /* paths of label files and videos */
    GPtrArray *unfit;   /* of strings */
    char *label;
};

static bool has_class(const GPtrArray *names, const char *name)
{
    for (guint i = 0; i < names->len; i++)
        if (labels_same_class(names->pdata[i], name))
            return true;
    return false;
}

/* The distinct names, borrowed from the sets and ended by NULL. */
static GPtrArray *list_classes(const GArray *sets)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; i < sets->len; i++) {
        const GArray *rows = g_array_index(sets, DatasetLayout, i).rows;
        for (guint r = 0; rows && r < rows->len; r++) {
            char *name = g_array_index(rows, LabelRow, r).class_name;
            if (name && !has_class(names, name))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

static char *choose_label(const GArray *sets, const char *wanted, Error *error)
{
    g_autoptr(GPtrArray) classes = list_classes(sets);
    if (classes->len == 0)
        return g_strdup(wanted ? wanted : DEFAULT_LABEL);
    if (!wanted && classes->len == 1)
        return g_strdup(classes->pdata[0]);
    if (wanted && has_class(classes, wanted))
        return g_strdup(wanted);

    g_autofree char *names = g_strjoinv(", ", (char **)classes->pdata);
    if (wanted)
        error_set(error, "no box is labelled '%s'; the classes are: %s", wanted, names);
    else
        error_set(error, "the boxes are of several classes; choose one with --label: %s", names);
    return NULL;
}

static bool add_negatives(TrainingSet *training, const char *folder, Error *error)
{
    g_autofree char **paths = image_list(folder, error);
    for (char **path = paths; path && *path; path++)
        g_array_append_vals(training->all, &(LabelledImage){.path = *path}, 1);
    return paths != NULL;
}

static bool add_set(TrainingSet *training, DatasetLayout *set, const DatasetFilter *filter,
                    Error *error)
{
    if (set->files)
        g_ptr_array_extend_and_steal(training->sources, g_steal_pointer(&set->files));
    if (set->video)
        g_ptr_array_add(training->sources, g_strdup(set->video));
    return dataset_validate(set, filter, training->all, training->unfit, error) &&
           (!set->negatives || add_negatives(training, set->negatives, error));
}

static bool gather(TrainingSet *training, const TrainingSetQuery *query, Error *error)
{
    g_autoptr(GArray) sets = g_array_new(FALSE, TRUE, sizeof(DatasetLayout));
    g_array_set_clear_func(sets, (GDestroyNotify)dataset_layout_clear);
    g_array_set_size(sets, query->data_count);
    int videos = 0;
    for (int i = 0; i < query->data_count; i++) {
        DatasetLayout *set = &g_array_index(sets, DatasetLayout, i);
        if (!dataset_layout_open(set, query->data[i], error))
            return false;
        videos += set->video != NULL;
    }
    training->label = choose_label(sets, query->label, error);
    if (!training->label)
        return false;

    DatasetFilter filter = {training->label, query->first, query->last,
                            VIDEO_BYTES / MAX(videos, 1), query->max_unfit};
    for (int i = 0; i < query->data_count; i++)
        if (!add_set(training, &g_array_index(sets, DatasetLayout, i), &filter, error))
            return false;
    for (int i = 0; i < query->negative_count; i++)
        if (!add_negatives(training, query->negatives[i], error))
            return false;
    return true;
}

static void *load_image(const LabelledImage *image, Frame *frame, Error *error)
{
    Image *decoded = image->decoded ? image_copy(image_frame(image->decoded), error)
                                    : image_load(image->path, error);
    if (decoded)
        *frame = *image_frame(decoded);
    return decoded;
}

static void release_image(void *decoded)
{
    image_free(decoded);
}

static bool make_dataset(TrainingSet *training, Error *error)
{
    training->dataset = (Dataset){
        .images = (LabelledImage *)training->all->data,
        .count = (int)training->all->len,
        .load = load_image,
        .release = release_image,
    };
    if (training_set_count(training).examples == 0)
        return error_set(error, "the chosen pictures hold no example of '%s'", training->label);
    return true;
}

TrainingSet *training_set_load(const TrainingSetQuery *query, Error *error)
{
    TrainingSet *training = g_new0(TrainingSet, 1);
    training->all = labelled_images_new();
    training->sources = g_ptr_array_new_with_free_func(g_free);
    training->unfit = g_ptr_array_new_with_free_func(g_free);
    if (!gather(training, query, error) || !make_dataset(training, error)) {
        training_set_free(training);
        return NULL;
    }
    g_ptr_array_add(training->sources, NULL);
    return training;
}

const Dataset *training_set_dataset(const TrainingSet *training)
{
    return &training->dataset;
}

const char *training_set_label(const TrainingSet *training)
{
    return training->label;
}

const char *const *training_set_sources(const TrainingSet *training)
{
    return (const char *const *)training->sources->pdata;
}

const GPtrArray *training_set_unfit(const TrainingSet *training)
{
    return training->unfit;
}

float training_set_height(const TrainingSet *training, float share)
{
    g_autoptr(GArray) heights = g_array_new(FALSE, FALSE, sizeof(float));
    for (int i = 0; i < training->dataset.count; i++) {
        const LabelledImage *image = &training->dataset.images[i];
        for (int k = 0; k < image->label_count; k++)
            if (!image->labels[k].ignore)
                g_array_append_val(heights, image->labels[k].box.h);
    }
    return quantile((float *)heights->data, (int)heights->len, share);
}

TrainingSetCount training_set_count(const TrainingSet *training)
{
    TrainingSetCount count = {0};
    for (int i = 0; i < training->dataset.count; i++) {
        const LabelledImage *image = &training->dataset.images[i];
        count.labelled += image->label_count > 0;
        count.negatives += image->label_count == 0;
        for (int k = 0; k < image->label_count; k++)
            count.examples += !image->labels[k].ignore;
    }
    return count;
}

void training_set_free(TrainingSet *training)
{
    if (!training)
        return;
    g_array_unref(training->all);
    g_ptr_array_unref(training->sources);
    g_ptr_array_unref(training->unfit);
    g_free(training->label);
    g_free(training);
}
