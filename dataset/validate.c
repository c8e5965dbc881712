#include "dataset/validate.h"

#include <math.h>
#include <string.h>

#include "media/image/image.h"
#include "media/video/source.h"

/* An object is at least this many pixels each way, and has this share of it in the image. */
static const float MIN_SIDE = 4, MIN_INSIDE = 0.5F;

/* An image counts as resized if it differs more than this from the size that its labels state. */
static const float SIZE_TOLERANCE = 0.02F;

static void clear_image(void *element)
{
    LabelledImage *image = element;
    g_free(image->path);
    g_free(image->labels);
    image_free(image->decoded);
}

GArray *labelled_images_new(void)
{
    GArray *images = g_array_new(FALSE, FALSE, sizeof(LabelledImage));
    g_array_set_clear_func(images, clear_image);
    return images;
}

static bool is_of_class(const LabelRow *row, const DatasetFilter *filter)
{
    return !row->class_name || labels_same_class(row->class_name, filter->label);
}

static bool is_in_span(int number, const DatasetFilter *filter)
{
    return number >= filter->first && (filter->last == 0 || number <= filter->last);
}

/* ---- The boxes that are left out ---- */

typedef struct {
    const DatasetFilter *filter;
    GArray *images;
    GPtrArray *unfit; /* of this set */
    int checked;      /* boxes to learn from, fit or not */
} Validation;

/* `cause` says why it is unfit, or is NULL. */
static void count_row(Validation *validation, const LabelRow *row, const Error *cause)
{
    if (row->label.ignore)
        return;
    validation->checked++;
    if (cause)
        g_ptr_array_add(validation->unfit, g_strdup(cause->message));
}

static bool check_few_unfit(const Validation *validation, Error *error)
{
    int unfit = (int)validation->unfit->len;
    if (100.0 * unfit <= (double)validation->filter->max_unfit * validation->checked)
        return true;
    const char *first = validation->unfit->pdata[0];
    if (unfit == validation->checked)
        return error_set(error, "%s; no box of this set fits", first);
    return error_set(error,
                     "%s; %d of the set's %d boxes are unfit, so check them, or train on the rest "
                     "with --max-unfit %.0f",
                     first, unfit, validation->checked, ceil(100.0 * unfit / validation->checked));
}

/* ---- One image ---- */

static Label in_pixels(const LabelRow *row, Box bounds)
{
    Label label = row->label;
    Box box = label.box;
    if (row->relative)
        label.box = (Box){box.x * bounds.w, box.y * bounds.h, box.w * bounds.w, box.h * bounds.h};
    return label;
}

static bool is_side(int stated, float side)
{
    return stated == 0 || fabsf((float)stated - side) <= SIZE_TOLERANCE * side;
}

static bool check_row(const LabelRow *row, Box bounds, Error *error)
{
    if (!is_side(row->width, bounds.w) || !is_side(row->height, bounds.h))
        return error_set(error, "%s: drawn on a picture of %dx%d, but it is %gx%g when upright",
                         row->origin, row->width, row->height, bounds.w, bounds.h);
    Box box = in_pixels(row, bounds).box;
    bool large = box.w >= MIN_SIDE && box.h >= MIN_SIDE;
    if (row->label.ignore || (large && box_overlap(box, bounds) >= MIN_INSIDE * box_area(box)))
        return true;
    return error_set(error, "%s: the box of %gx%g at %g,%g is %s its picture of %gx%g%s",
                     row->origin, box.w, box.h, box.x, box.y,
                     large ? "mostly outside" : "too small to learn from in", bounds.w, bounds.h,
                     row->relative ? "" : " (boxes are in pixels from the top left corner)");
}

static void drop_unfit(Validation *validation, GPtrArray *rows, Box bounds)
{
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        Error cause;
        bool fits = check_row(rows->pdata[i], bounds, &cause);
        count_row(validation, rows->pdata[i], fits ? NULL : &cause);
        if (fits)
            rows->pdata[kept++] = rows->pdata[i];
    }
    g_ptr_array_set_size(rows, (int)kept);
}

static LabelledImage make_image(const char *path, const GPtrArray *rows, Box bounds)
{
    LabelledImage image = {
        .path = g_strdup(path), .labels = g_new(Label, rows->len), .label_count = (int)rows->len};
    for (guint i = 0; i < rows->len; i++)
        image.labels[i] = in_pixels(rows->pdata[i], bounds);
    return image;
}

/* ---- Rows by image: a table from its number to an array of borrowed LabelRow ---- */

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *group_of(GHashTable *groups, int number)
{
    return g_hash_table_lookup(groups, GINT_TO_POINTER(number));
}

static void group_add(GHashTable *groups, int number, LabelRow *row)
{
    if (!group_of(groups, number))
        g_hash_table_insert(groups, GINT_TO_POINTER(number), g_ptr_array_new());
    g_ptr_array_add(group_of(groups, number), row);
}

/* ---- A folder ---- */

enum { AMBIGUOUS = -1 };

/* From each image's name, as `name_of` gives it, to its number. */
static GHashTable *number_images(char **paths, char *(*name_of)(const char *path))
{
    GHashTable *numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; paths[i]; i++) {
        char *name = name_of(paths[i]);
        int number = g_hash_table_contains(numbers, name) ? AMBIGUOUS : i + 1;
        g_hash_table_insert(numbers, name, GINT_TO_POINTER(number));
    }
    return numbers;
}

/* Frames are in byte order, which whoever numbered 2.png and 10.png did not mean. */
static bool check_frame_order(char **paths, Error *error)
{
    for (; paths[1]; paths++) {
        if (strverscmp(paths[0], paths[1]) > 0)
            return error_set(error, "%s would be the frame before %s; pad the numbers with zeros",
                             paths[0], strrchr(paths[1], '/') + 1);
    }
    return true;
}

static bool group_by_image(Validation *validation, const DatasetLayout *set, char **paths,
                           GHashTable *groups, Error *error)
{
    g_autoptr(GHashTable) by_name = number_images(paths, g_path_get_basename);
    g_autoptr(GHashTable) by_stem = number_images(paths, labels_stem);
    int count = (int)g_strv_length(paths);
    for (guint i = 0; i < set->rows->len; i++) {
        LabelRow *row = &g_array_index(set->rows, LabelRow, i);
        const char *name = row->image ? row->image : row->stem;
        if (i == 0 && !name && !check_frame_order(paths, error))
            return false;
        int number = row->frame;
        if (name)
            number = GPOINTER_TO_INT(g_hash_table_lookup(row->image ? by_name : by_stem, name));
        if (number == AMBIGUOUS)
            return error_set(error, "%s: there is more than one picture named '%s' in %s",
                             row->origin, name, set->images);
        if (!is_of_class(row, validation->filter))
            continue;
        if (number == 0) {
            Error cause;
            error_set(&cause, "%s: there is no picture named '%s' in %s", row->origin, name,
                      set->images);
            count_row(validation, row, &cause);
            continue;
        }
        if (!is_in_span(number, validation->filter))
            continue;
        if (number > count)
            return error_set(error, "%s: there is no frame %d; %s has %d pictures", row->origin,
                             number, set->images, count);
        group_add(groups, number, row);
    }
    return true;
}

static bool add_image(Validation *validation, const char *path, GPtrArray *rows, Error *error)
{
    int width, height;
    if (!image_size(path, &width, &height, error))
        return false;
    Box bounds = {0, 0, (float)width, (float)height};
    drop_unfit(validation, rows, bounds);
    if (rows->len == 0) /* without a label, it would pass for an image without the class */
        return true;
    LabelledImage image = make_image(path, rows, bounds);
    g_array_append_val(validation->images, image);
    return true;
}

static bool add_crop(Validation *validation, char *path, Error *error)
{
    LabelRow whole = {.origin = path, .label.box = {0, 0, 1, 1}, .relative = true};
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, &whole);
    return add_image(validation, path, rows, error);
}

static bool add_images(Validation *validation, const DatasetLayout *set, Error *error)
{
    g_auto(GStrv) paths = image_list(set->images, error);
    g_autoptr(GHashTable) groups = groups_new();
    if (!paths || (set->rows && !group_by_image(validation, set, paths, groups, error)))
        return false;
    for (int i = 0; paths[i]; i++) {
        GPtrArray *rows = group_of(groups, i + 1);
        if (rows && !add_image(validation, paths[i], rows, error))
            return false;
        if (!set->rows && is_in_span(i + 1, validation->filter) &&
            !add_crop(validation, paths[i], error))
            return false;
    }
    return true;
}

/* ---- A video, whose frames are kept in memory since training reads them in any order ---- */

typedef struct {
    const char *path;
    GHashTable *groups; /* of the frames still to come */
    double allowance;   /* bytes of the budget for each of them */
    double credit;      /* unspent so far; a frame is kept when this covers it */
    Validation *validation;
} VideoSampler;

static gboolean lacks_example(void *number G_GNUC_UNUSED, void *group, void *data G_GNUC_UNUSED)
{
    const GPtrArray *rows = group;
    for (guint i = 0; i < rows->len; i++)
        if (!((const LabelRow *)rows->pdata[i])->label.ignore)
            return FALSE;
    return TRUE;
}

static GHashTable *group_by_frame(const DatasetLayout *set, const DatasetFilter *filter)
{
    GHashTable *groups = groups_new();
    for (guint i = 0; i < set->rows->len; i++) {
        LabelRow *row = &g_array_index(set->rows, LabelRow, i);
        if (is_of_class(row, filter) && is_in_span(row->frame, filter))
            group_add(groups, row->frame, row);
    }
    g_hash_table_foreach_remove(groups, lacks_example, NULL);
    return groups;
}

static bool offer_frame(VideoSampler *sampler, const Frame *frame, GPtrArray *rows, Error *error)
{
    Box bounds = {0, 0, (float)frame->y.width, (float)frame->y.height};
    drop_unfit(sampler->validation, rows, bounds);
    if (rows->len == 0)
        return true;
    double bytes = (double)image_bytes(frame->y.width, frame->y.height);
    sampler->credit += sampler->allowance;
    if (sampler->credit < bytes)
        return true;
    sampler->credit -= bytes;
    LabelledImage image = make_image(sampler->path, rows, bounds);
    image.decoded = image_copy(frame, error);
    g_array_append_val(sampler->validation->images, image);
    return image.decoded != NULL;
}

static bool read_video(VideoSampler *sampler, Source *source, Error *error)
{
    for (int number = 1; g_hash_table_size(sampler->groups) > 0; number++) {
        SourceFrame next;
        SourceStatus status = source_next(source, &next, error);
        if (status == SOURCE_ENDED)
            error_set(error, "%s: the labels go on after its last frame, %d", sampler->path,
                      number - 1);
        if (status != SOURCE_FRAME)
            return false;
        GPtrArray *rows = group_of(sampler->groups, number);
        bool taken = !rows || offer_frame(sampler, &next.frame, rows, error);
        source_frame_release(&next);
        if (!taken)
            return false;
        g_hash_table_remove(sampler->groups, GINT_TO_POINTER(number));
    }
    return true;
}

static bool add_frames(Validation *validation, const DatasetLayout *set, Error *error)
{
    g_autoptr(GHashTable) groups = group_by_frame(set, validation->filter);
    double allowance = (double)validation->filter->video_bytes / MAX(g_hash_table_size(groups), 1);
    VideoSampler sampler = {
        .path = set->video, .groups = groups, .allowance = allowance, .validation = validation};
    Source *source = source_open(&(SourceSettings){.location = set->video}, error);
    bool read = source && read_video(&sampler, source, error);
    source_close(source);
    return read;
}

bool dataset_validate(const DatasetLayout *set, const DatasetFilter *filter, GArray *images,
                      GPtrArray *unfit, Error *error)
{
    Validation validation = {filter, images, g_ptr_array_new_with_free_func(g_free), 0};
    bool done = (set->video ? add_frames : add_images)(&validation, set, error) &&
                check_few_unfit(&validation, error);
    g_ptr_array_extend_and_steal(unfit, validation.unfit);
    return done;
}
