#include "dataset/layout.h"

#include <errno.h>
#include <fnmatch.h>
#include <gio/gio.h>
#include <string.h>
#include <unistd.h>

#include "dataset/boxes_csv.h"
#include "dataset/coco.h"
#include "dataset/mot.h"
#include "dataset/voc.h"
#include "dataset/yolo.h"
#include "media/image/image.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Patterns are those of the shell with extglob, in any case. */
#define ANY_LABELS "*.@(csv|tsv|txt|xml|json|jsonl|yaml|yml|xlsx)"
#define NEVER_LABELS "@(.*|readme*|licen[cs]e*|classes.txt)"
#define CLASS_NAMES "@(classes.txt|*.names|_darknet.labels|data.y?(a)ml|dataset.y?(a)ml)"
#define TRAINING_PART "train?(ing)*([0-9])"
#define IMAGE_FOLDER "@(images|img1|JPEGImages)"

typedef struct {
    const char *files;          /* a pattern for their names */
    const char *const *folders; /* patterns for where they may be, from the data folder */
    LabelReader *read;
    bool file_per_image; /* rather than one for the whole set */
} LabelFormat;

/* The first that a folder has is read. */
static const LabelFormat FORMATS[] = {
    {"@(boxes|_annotations).csv", LIST("", TRAINING_PART), boxes_csv_read, false},
    {"gt.txt", LIST("", "gt"), mot_read_labels, false},
    {"*.xml", LIST("", "annotations", "voc", "labels", "images", TRAINING_PART), voc_read, true},
    {"*.txt",
     LIST("labels", "labels/" TRAINING_PART, TRAINING_PART "/labels", "obj_train_data", "images",
          "", TRAINING_PART),
     yolo_read, true},
    {"*.json", LIST("", "annotations", TRAINING_PART), coco_read, false},
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths of the entries that match one pattern and not the other, in byte order. */
static GPtrArray *list_folder(const char *folder, const char *pattern, const char *except)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (matches(pattern, name) && !matches(except, name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/* The first entry that matches, or NULL. */
static char *find_in(const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, pattern, ".*");
    return paths->len ? g_strdup(paths->pdata[0]) : NULL;
}

/* Also of a path such as "." */
static char *own_name(const char *folder)
{
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    return g_path_get_basename(whole);
}

/* ---- Labels ---- */

/* The files that match, in all the folders that `place` matches. */
static GPtrArray *list_place(const char *folder, const char *place, const char *pattern)
{
    g_auto(GStrv) levels = g_strsplit(place, "/", 0);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(folder));
    for (guint depth = 0; depth <= g_strv_length(levels); depth++) {
        g_autoptr(GPtrArray) parents = paths;
        paths = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < parents->len; i++)
            g_ptr_array_extend_and_steal(paths, list_folder(parents->pdata[i],
                                                            levels[depth] ? levels[depth] : pattern,
                                                            NEVER_LABELS));
    }
    return paths;
}

static const LabelFormat *find_labels(DatasetLayout *set, const char *folder)
{
    for (const LabelFormat *format = FORMATS; format < FORMATS + G_N_ELEMENTS(FORMATS); format++) {
        for (const char *const *place = format->folders; *place; place++) {
            g_autoptr(GPtrArray) files = list_place(folder, *place, format->files);
            if (files->len > 0) {
                set->files = g_steal_pointer(&files);
                return format;
            }
        }
    }
    return NULL;
}

static LabelReader *reader_of_file(const char *path)
{
    if (matches("*.json", path))
        return coco_read;
    if (matches("*.xml", path))
        return voc_read;
    return matches("*.txt", path) ? mot_read_labels : boxes_csv_read;
}

static bool name_yolo_classes(GArray *rows, const char *home, Error *error)
{
    for (const char *const *place = LIST("", "..", "../.."); *place; place++) {
        g_autofree char *folder = g_build_filename(home, *place, NULL);
        g_autofree char *names = find_in(folder, CLASS_NAMES);
        if (names)
            return yolo_name_classes(names, rows, error);
    }
    labels_unname_sole_class(rows);
    return true;
}

/* ---- Images ---- */

static bool has_images(const char *folder)
{
    Error none;
    g_auto(GStrv) paths = image_list(folder, &none);
    return paths != NULL;
}

/* Labels in `home` have their images below, with or beside them. A set that is split has them
 * under the name of the part: that of labels/train/, or the end of instances_train.json. */
static char *find_images(const char *home, const char *file)
{
    g_autofree char *part = own_name(home);
    g_autofree char *stem = labels_stem(file);
    const char *ending = strrchr(stem, '_') ? strrchr(stem, '_') + 1 : stem;
    const char *const places[][2] = {
        {"images"},
        {"img1"},
        {"JPEGImages"},
        {""},
        {"../images"},
        {"../img1"},
        {"../JPEGImages"},
        {"../../images", part},
        {"../images", ending},
        {"..", ending},
        {".."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_build_filename(home, places[i][0], places[i][1], NULL);
        if (has_images(folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static bool is_video(const char *path)
{
    g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);
    return g_str_has_prefix(type, "video/");
}

/* Leaves `video` NULL if the folder has none. */
static bool find_video(const char *folder, char **video, Error *error)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, "*", ".*");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!is_video(path))
            continue;
        if (*video)
            return error_set(error, "%s and %s: keep only the labelled video in this folder",
                             *video, path);
        *video = g_strdup(path);
    }
    return true;
}

/* A folder of numbered frames comes before a video, and a video before stray images. */
static bool find_frames(DatasetLayout *set, const char *home, Error *error)
{
    g_autofree char *name = own_name(home);
    g_autofree char *folder = g_build_filename(home, matches("gt", name) ? ".." : "", NULL);
    set->images = find_in(folder, IMAGE_FOLDER);
    return set->images || find_video(folder, &set->video, error);
}

/* ---- The two kinds of set ---- */

static bool open_labelled(DatasetLayout *set, LabelReader *read, const char *path, Error *error)
{
    set->rows = labels_new();
    for (guint i = 0; i < set->files->len; i++)
        if (!read(set->files->pdata[i], set->rows, error))
            return false;
    const char *file = set->files->pdata[0];
    if (set->rows->len == 0)
        return error_set(error, "%s: there are no boxes in it", set->files->len > 1 ? path : file);

    g_autofree char *home = g_path_get_dirname(file);
    if (read == yolo_read && !name_yolo_classes(set->rows, home, error))
        return false;
    if (read == mot_read_labels && !find_frames(set, home, error))
        return false;
    if (!set->images && !set->video)
        set->images = find_images(home, file);
    return set->images || set->video ||
           error_set(error, "%s: its pictures were not found; put them in images/ beside it", file);
}

/* Anything in the folder, or up to two below, that looks like labels; or NULL. The deepest comes
 * first, since what lies at the root of a set tends only to describe it. */
static char *find_labels_within(const char *folder)
{
    for (const char *const *place = LIST("labels/*", "*/labels", "*", ""); *place; place++) {
        g_autoptr(GPtrArray) files = list_place(folder, *place, ANY_LABELS);
        if (files->len == 0)
            continue;
        bool one_of_many = files->len > 1 && matches("*.@(txt|xml)", files->pdata[0]);
        return one_of_many || strchr(*place, '/') ? g_path_get_dirname(files->pdata[0])
                                                  : g_strdup(files->pdata[0]);
    }
    return find_in(folder, "@(labels|annotations)");
}

/* The labels of a set of which the folder is only the images, or NULL. */
static char *find_labels_around(const char *folder)
{
    g_autofree char *name = own_name(folder);
    g_autofree char *parent = g_build_filename(folder, "..", NULL);
    if (matches(IMAGE_FOLDER, name))
        return find_in(parent, "@(boxes.csv|gt.txt|gt|labels|annotations|voc)");
    g_autofree char *twin = g_build_filename(parent, "..", "labels", name, NULL);
    return g_file_test(twin, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&twin) : NULL;
}

/* Whole scenes taken for crops would train without complaint, into a useless model. */
static bool open_crops(DatasetLayout *set, const char *folder, Error *error)
{
    g_autofree char *labels = find_labels_within(folder);
    if (!labels)
        labels = find_labels_around(folder);
    if (labels)
        return error_set(error,
                         "%s looks like labels: give it to --data, or move it away if the pictures "
                         "in %s are crops",
                         labels, folder);
    set->images = find_in(folder, "images");
    if (!set->images)
        set->images = g_strdup(folder);
    return true;
}

static bool open_folder(DatasetLayout *set, const char *folder, Error *error)
{
    const LabelFormat *format = find_labels(set, folder);
    if (!format)
        return open_crops(set, folder, error);
    if (!format->file_per_image && set->files->len > 1)
        return error_set(error, "%s or %s: give --data the label file to use",
                         (char *)set->files->pdata[0], (char *)set->files->pdata[1]);
    g_autofree char *first = g_path_get_dirname(set->files->pdata[0]);
    g_autofree char *last = g_path_get_dirname(set->files->pdata[set->files->len - 1]);
    if (!g_str_equal(first, last))
        return error_set(error, "%s or %s: give --data each label folder to use", first, last);
    return open_labelled(set, format->read, folder, error);
}

static bool open_file(DatasetLayout *set, const char *path, Error *error)
{
    if (is_video(path) || image_is_named(path) || matches("*.y?(a)ml", path))
        return error_set(error, "%s has no boxes in it; give --data the folder that it is in",
                         path);
    set->files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(set->files, g_strdup(path));
    return open_labelled(set, reader_of_file(path), path, error);
}

bool dataset_layout_open(DatasetLayout *set, const char *path, Error *error)
{
    if (access(path, R_OK) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!(is_folder ? open_folder : open_file)(set, path, error))
        return false;

    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *beside = g_path_get_dirname(set->video ? set->video : set->images);
    set->negatives = find_in(folder, "negatives");
    if (!set->negatives && g_str_has_prefix(beside, folder))
        set->negatives = find_in(beside, "negatives");
    return true;
}

void dataset_layout_clear(DatasetLayout *set)
{
    g_clear_pointer(&set->files, g_ptr_array_unref);
    g_clear_pointer(&set->rows, g_array_unref);
    g_clear_pointer(&set->images, g_free);
    g_clear_pointer(&set->video, g_free);
    g_clear_pointer(&set->negatives, g_free);
}
