#include "daemon/stills.h"

#include <glib.h>
#include <string.h>

#include "daemon/picture.h"
#include "proto/boxes.h"

/* For crops and unnamed boxes, when nothing else names the class. */
#define DEFAULT_LABEL "object"

struct Stills {
    Dataset dataset; /* a view of `all` */
    GArray *all;     /* of Still */
    char *label;
};

/* What one data path holds. */
typedef struct {
    char *table;  /* the path of its boxes; NULL for crops */
    GArray *rows; /* of BoxRow; NULL for crops */
    char *images, *negatives;
} Set;

static void set_clear(void *element)
{
    Set *set = element;
    if (set->rows)
        g_array_unref(set->rows);
    g_free(set->table);
    g_free(set->images);
    g_free(set->negatives);
}

/* NULL if there is nothing of that name in the folder. */
static char *find_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static bool set_open(Set *set, const char *path, Error *error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    set->table = is_folder ? find_in(folder, "boxes.csv") : g_strdup(path);
    set->negatives = find_in(folder, "negatives");
    set->images = find_in(folder, "images");
    if (!set->images)
        set->images = g_steal_pointer(&folder);
    if (set->table)
        set->rows = boxes_read(set->table, error);
    return !set->table || set->rows;
}

/* The distinct names, borrowed from the sets and ended by NULL. */
static GPtrArray *list_classes(const GArray *sets)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; i < sets->len; i++) {
        const GArray *rows = g_array_index(sets, Set, i).rows;
        for (guint r = 0; rows && r < rows->len; r++) {
            char *name = g_array_index(rows, BoxRow, r).class_name;
            if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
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
    if (wanted && g_ptr_array_find_with_equal_func(classes, wanted, g_str_equal, NULL))
        return g_strdup(wanted);

    g_autofree char *names = g_strjoinv(", ", (char **)classes->pdata);
    if (wanted)
        error_set(error, "no box is labelled '%s'; the classes are: %s", wanted, names);
    else
        error_set(error, "the boxes are of several classes; choose one with --label: %s", names);
    return NULL;
}

static void still_clear(void *element)
{
    Still *still = element;
    g_free(still->path);
    g_free(still->labels);
}

static void still_add_label(Still *still, Label label)
{
    still->labels = g_renew(Label, still->labels, still->label_count + 1);
    still->labels[still->label_count++] = label;
}

/* A folder's pictures as an array of Still, with no labels yet. */
static GArray *list_stills(const char *folder, Error *error)
{
    g_autofree char **paths = picture_list(folder, error);
    if (!paths)
        return NULL;
    GArray *pictures = g_array_new(FALSE, FALSE, sizeof(Still));
    g_array_set_clear_func(pictures, still_clear);
    for (char **path = paths; *path; path++)
        g_array_append_vals(pictures, &(Still){.path = *path}, 1);
    return pictures;
}

static void move_still(Stills *stills, Still *still)
{
    g_array_append_vals(stills->all, still, 1);
    *still = (Still){0};
}

static int compare_stills(const void *a, const void *b)
{
    return strcmp(((const Still *)a)->path, ((const Still *)b)->path);
}

static bool label_from_table(GArray *pictures, const Set *set, const char *label, Error *error)
{
    for (guint r = 0; r < set->rows->len; r++) {
        const BoxRow *row = &g_array_index(set->rows, BoxRow, r);
        g_autofree char *path = g_build_filename(set->images, row->image, NULL);
        guint index;
        if (!g_array_binary_search(pictures, &(Still){.path = path}, compare_stills, &index))
            return error_set(error, "%s:%d: there is no picture named '%s' in %s", set->table,
                             row->line, row->image, set->images);
        if (!row->class_name || strcmp(row->class_name, label) == 0)
            still_add_label(&g_array_index(pictures, Still, index), row->label);
    }
    return true;
}

static bool label_whole(Still *crop, Error *error)
{
    Picture *picture = picture_load(crop->path, error);
    if (!picture)
        return false;
    const Plane *luma = &picture_frame(picture)->y;
    still_add_label(crop, (Label){.box = {0, 0, (float)luma->width, (float)luma->height}});
    picture_free(picture);
    return true;
}

static bool add_labelled(Stills *stills, const Set *set, const StillsQuery *query, Error *error)
{
    g_autoptr(GArray) pictures = list_stills(set->images, error);
    if (!pictures || (set->rows && !label_from_table(pictures, set, stills->label, error)))
        return false;
    int count = (int)pictures->len;
    int last = query->last ? MIN(query->last, count) : count;
    for (int i = MAX(query->first, 1) - 1; i < last; i++) {
        Still *still = &g_array_index(pictures, Still, i);
        if (!set->rows && !label_whole(still, error))
            return false;
        if (still->label_count > 0)
            move_still(stills, still);
    }
    return true;
}

static bool add_negatives(Stills *stills, const char *folder, Error *error)
{
    g_autoptr(GArray) pictures = list_stills(folder, error);
    for (guint i = 0; pictures && i < pictures->len; i++)
        move_still(stills, &g_array_index(pictures, Still, i));
    return pictures != NULL;
}

static bool gather(Stills *stills, const StillsQuery *query, Error *error)
{
    g_autoptr(GArray) sets = g_array_new(FALSE, TRUE, sizeof(Set));
    g_array_set_clear_func(sets, set_clear);
    g_array_set_size(sets, query->data_count);
    for (int i = 0; i < query->data_count; i++)
        if (!set_open(&g_array_index(sets, Set, i), query->data[i], error))
            return false;
    stills->label = choose_label(sets, query->label, error);
    if (!stills->label)
        return false;

    for (int i = 0; i < query->data_count; i++) {
        const Set *set = &g_array_index(sets, Set, i);
        if (!add_labelled(stills, set, query, error) ||
            (set->negatives && !add_negatives(stills, set->negatives, error)))
            return false;
    }
    for (int i = 0; i < query->negative_count; i++)
        if (!add_negatives(stills, query->negatives[i], error))
            return false;
    return true;
}

static void *load_still(const Still *still, Frame *frame, Error *error)
{
    Picture *picture = picture_load(still->path, error);
    if (picture)
        *frame = *picture_frame(picture);
    return picture;
}

static void release_still(void *picture)
{
    picture_free(picture);
}

static bool make_dataset(Stills *stills, Error *error)
{
    stills->dataset = (Dataset){
        .stills = (Still *)stills->all->data,
        .count = (int)stills->all->len,
        .load = load_still,
        .release = release_still,
    };
    if (stills_count(stills).examples == 0)
        return error_set(error, "the chosen pictures hold no example of '%s'", stills->label);
    return true;
}

Stills *stills_gather(const StillsQuery *query, Error *error)
{
    Stills *stills = g_new0(Stills, 1);
    stills->all = g_array_new(FALSE, FALSE, sizeof(Still));
    g_array_set_clear_func(stills->all, still_clear);
    if (gather(stills, query, error) && make_dataset(stills, error))
        return stills;
    stills_free(stills);
    return NULL;
}

const Dataset *stills_dataset(const Stills *stills)
{
    return &stills->dataset;
}

const char *stills_label(const Stills *stills)
{
    return stills->label;
}

StillsCount stills_count(const Stills *stills)
{
    StillsCount count = {0};
    for (int i = 0; i < stills->dataset.count; i++) {
        const Still *still = &stills->dataset.stills[i];
        count.labelled += still->label_count > 0;
        count.negatives += still->label_count == 0;
        for (int k = 0; k < still->label_count; k++)
            count.examples += !still->labels[k].ignore;
    }
    return count;
}

void stills_free(Stills *stills)
{
    if (!stills)
        return;
    g_array_unref(stills->all);
    g_free(stills->label);
    g_free(stills);
}
