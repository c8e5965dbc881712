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
    GArray *all;        /* of Still */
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

static bool add_negatives(TrainingSet *stills, const char *folder, Error *error)
{
    g_autofree char **paths = image_list(folder, error);
    for (char **path = paths; path && *path; path++)
        g_array_append_vals(stills->all, &(LabelledImage){.path = *path}, 1);
    return paths != NULL;
}

static bool add_set(TrainingSet *stills, DatasetLayout *set, const DatasetFilter *pick,
                    Error *error)
{
    if (set->files)
        g_ptr_array_extend_and_steal(stills->sources, g_steal_pointer(&set->files));
    if (set->video)
        g_ptr_array_add(stills->sources, g_strdup(set->video));
    return dataset_validate(set, pick, stills->all, stills->unfit, error) &&
           (!set->negatives || add_negatives(stills, set->negatives, error));
}

static bool gather(TrainingSet *stills, const TrainingSetQuery *query, Error *error)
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
    stills->label = choose_label(sets, query->label, error);
    if (!stills->label)
        return false;

    DatasetFilter pick = {stills->label, query->first, query->last, VIDEO_BYTES / MAX(videos, 1),
                          query->max_unfit};
    for (int i = 0; i < query->data_count; i++)
        if (!add_set(stills, &g_array_index(sets, DatasetLayout, i), &pick, error))
            return false;
    for (int i = 0; i < query->negative_count; i++)
        if (!add_negatives(stills, query->negatives[i], error))
            return false;
    return true;
}

static void *load_still(const LabelledImage *still, Frame *frame, Error *error)
{
    Image *picture =
        still->held ? image_copy(image_frame(still->held), error) : image_load(still->path, error);
    if (picture)
        *frame = *image_frame(picture);
    return picture;
}

static void release_still(void *picture)
{
    image_free(picture);
}

static bool make_dataset(TrainingSet *stills, Error *error)
{
    stills->dataset = (Dataset){
        .stills = (LabelledImage *)stills->all->data,
        .count = (int)stills->all->len,
        .load = load_still,
        .release = release_still,
    };
    if (training_set_count(stills).examples == 0)
        return error_set(error, "the chosen pictures hold no example of '%s'", stills->label);
    return true;
}

TrainingSet *training_set_load(const TrainingSetQuery *query, Error *error)
{
    TrainingSet *stills = g_new0(TrainingSet, 1);
    stills->all = labelled_images_new();
    stills->sources = g_ptr_array_new_with_free_func(g_free);
    stills->unfit = g_ptr_array_new_with_free_func(g_free);
    if (!gather(stills, query, error) || !make_dataset(stills, error)) {
        training_set_free(stills);
        return NULL;
    }
    g_ptr_array_add(stills->sources, NULL);
    return stills;
}

const Dataset *training_set_dataset(const TrainingSet *stills)
{
    return &stills->dataset;
}

const char *training_set_label(const TrainingSet *stills)
{
    return stills->label;
}

const char *const *training_set_sources(const TrainingSet *stills)
{
    return (const char *const *)stills->sources->pdata;
}

const GPtrArray *training_set_unfit(const TrainingSet *stills)
{
    return stills->unfit;
}

float training_set_height(const TrainingSet *stills, float share)
{
    g_autoptr(GArray) heights = g_array_new(FALSE, FALSE, sizeof(float));
    for (int i = 0; i < stills->dataset.count; i++) {
        const LabelledImage *still = &stills->dataset.stills[i];
        for (int k = 0; k < still->label_count; k++)
            if (!still->labels[k].ignore)
                g_array_append_val(heights, still->labels[k].box.h);
    }
    return quantile((float *)heights->data, (int)heights->len, share);
}

TrainingSetCount training_set_count(const TrainingSet *stills)
{
    TrainingSetCount count = {0};
    for (int i = 0; i < stills->dataset.count; i++) {
        const LabelledImage *still = &stills->dataset.stills[i];
        count.labelled += still->label_count > 0;
        count.negatives += still->label_count == 0;
        for (int k = 0; k < still->label_count; k++)
            count.examples += !still->labels[k].ignore;
    }
    return count;
}

void training_set_free(TrainingSet *stills)
{
    if (!stills)
        return;
    g_array_unref(stills->all);
    g_ptr_array_unref(stills->sources);
    g_ptr_array_unref(stills->unfit);
    g_free(stills->label);
    g_free(stills);
}
