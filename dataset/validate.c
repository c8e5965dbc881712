#include "dataset/validate.h"

#include <math.h>
#include <string.h>

#include "media/image/image.h"
#include "media/video/source.h"

/* An object is at least this many pixels each way, and has this share of it in the picture. */
static const float MIN_SIDE = 4, MIN_INSIDE = 0.5F;

/* A picture may differ this much from the size that its labels state before it counts as resized.
 */
static const float SIZE_TOLERANCE = 0.02F;

static void still_clear(void *element)
{
    LabelledImage *still = element;
    g_free(still->path);
    g_free(still->labels);
    image_free(still->held);
}

GArray *labelled_images_new(void)
{
    GArray *stills = g_array_new(FALSE, FALSE, sizeof(LabelledImage));
    g_array_set_clear_func(stills, still_clear);
    return stills;
}

static bool is_of_class(const LabelRow *row, const DatasetFilter *pick)
{
    return !row->class_name || labels_same_class(row->class_name, pick->label);
}

static bool is_in_span(int number, const DatasetFilter *pick)
{
    return number >= pick->first && (pick->last == 0 || number <= pick->last);
}

/* ---- The boxes that are left out ---- */

typedef struct {
    const DatasetFilter *pick;
    GArray *stills;
    GPtrArray *unfit; /* of this set */
    int checked;      /* boxes to learn from, fit or not */
} Picker;

/* `fault` says why it is unfit, or is NULL. */
static void count_row(Picker *picker, const LabelRow *row, const Error *fault)
{
    if (row->label.ignore)
        return;
    picker->checked++;
    if (fault)
        g_ptr_array_add(picker->unfit, g_strdup(fault->message));
}

static bool check_few_unfit(const Picker *picker, Error *error)
{
    int unfit = (int)picker->unfit->len;
    if (100.0 * unfit <= (double)picker->pick->max_unfit * picker->checked)
        return true;
    const char *first = picker->unfit->pdata[0];
    if (unfit == picker->checked)
        return error_set(error, "%s; no box of this set fits", first);
    return error_set(error,
                     "%s; %d of the set's %d boxes are unfit, so check them, or train on the rest "
                     "with --max-unfit %.0f",
                     first, unfit, picker->checked, ceil(100.0 * unfit / picker->checked));
}

/* ---- One picture ---- */

static Label in_pixels(const LabelRow *row, Box picture)
{
    Label label = row->label;
    Box box = label.box;
    if (row->relative)
        label.box =
            (Box){box.x * picture.w, box.y * picture.h, box.w * picture.w, box.h * picture.h};
    return label;
}

static bool is_side(int stated, float side)
{
    return stated == 0 || fabsf((float)stated - side) <= SIZE_TOLERANCE * side;
}

static bool check_row(const LabelRow *row, Box picture, Error *error)
{
    if (!is_side(row->width, picture.w) || !is_side(row->height, picture.h))
        return error_set(error, "%s: drawn on a picture of %dx%d, but it is %gx%g when upright",
                         row->origin, row->width, row->height, picture.w, picture.h);
    Box box = in_pixels(row, picture).box;
    bool large = box.w >= MIN_SIDE && box.h >= MIN_SIDE;
    if (row->label.ignore || (large && box_overlap(box, picture) >= MIN_INSIDE * box_area(box)))
        return true;
    return error_set(error, "%s: the box of %gx%g at %g,%g is %s its picture of %gx%g%s",
                     row->origin, box.w, box.h, box.x, box.y,
                     large ? "mostly outside" : "too small to learn from in", picture.w, picture.h,
                     row->relative ? "" : " (boxes are in pixels from the top left corner)");
}

static void drop_unfit(Picker *picker, GPtrArray *rows, Box picture)
{
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        Error fault;
        bool fits = check_row(rows->pdata[i], picture, &fault);
        count_row(picker, rows->pdata[i], fits ? NULL : &fault);
        if (fits)
            rows->pdata[kept++] = rows->pdata[i];
    }
    g_ptr_array_set_size(rows, (int)kept);
}

static LabelledImage make_still(const char *path, const GPtrArray *rows, Box picture)
{
    LabelledImage still = {
        .path = g_strdup(path), .labels = g_new(Label, rows->len), .label_count = (int)rows->len};
    for (guint i = 0; i < rows->len; i++)
        still.labels[i] = in_pixels(rows->pdata[i], picture);
    return still;
}

/* ---- Rows by picture: a table from its number to an array of borrowed LabelRow ---- */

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

/* From each picture's name, as `name_of` gives it, to its number. */
static GHashTable *number_pictures(char **paths, char *(*name_of)(const char *path))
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

static bool group_by_picture(Picker *picker, const DatasetLayout *set, char **paths,
                             GHashTable *groups, Error *error)
{
    g_autoptr(GHashTable) by_name = number_pictures(paths, g_path_get_basename);
    g_autoptr(GHashTable) by_stem = number_pictures(paths, labels_stem);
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
        if (!is_of_class(row, picker->pick))
            continue;
        if (number == 0) {
            Error fault;
            error_set(&fault, "%s: there is no picture named '%s' in %s", row->origin, name,
                      set->images);
            count_row(picker, row, &fault);
            continue;
        }
        if (!is_in_span(number, picker->pick))
            continue;
        if (number > count)
            return error_set(error, "%s: there is no frame %d; %s has %d pictures", row->origin,
                             number, set->images, count);
        group_add(groups, number, row);
    }
    return true;
}

static bool add_picture(Picker *picker, const char *path, GPtrArray *rows, Error *error)
{
    int width, height;
    if (!image_size(path, &width, &height, error))
        return false;
    Box picture = {0, 0, (float)width, (float)height};
    drop_unfit(picker, rows, picture);
    if (rows->len == 0) /* without a label, it would pass for a picture without the class */
        return true;
    LabelledImage still = make_still(path, rows, picture);
    g_array_append_val(picker->stills, still);
    return true;
}

static bool add_crop(Picker *picker, char *path, Error *error)
{
    LabelRow whole = {.origin = path, .label.box = {0, 0, 1, 1}, .relative = true};
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, &whole);
    return add_picture(picker, path, rows, error);
}

static bool pick_pictures(Picker *picker, const DatasetLayout *set, Error *error)
{
    g_auto(GStrv) paths = image_list(set->images, error);
    g_autoptr(GHashTable) groups = groups_new();
    if (!paths || (set->rows && !group_by_picture(picker, set, paths, groups, error)))
        return false;
    for (int i = 0; paths[i]; i++) {
        GPtrArray *rows = group_of(groups, i + 1);
        if (rows && !add_picture(picker, paths[i], rows, error))
            return false;
        if (!set->rows && is_in_span(i + 1, picker->pick) && !add_crop(picker, paths[i], error))
            return false;
    }
    return true;
}

/* ---- A video, whose frames are held in memory since the trainer asks for them in any order ----
 */

typedef struct {
    const char *path;
    GHashTable *groups; /* of the frames still to come */
    double allowance;   /* bytes that each of them earns */
    double credit;      /* earned and not spent; a frame is kept when it can be paid for */
    Picker *picker;
} RecentFrames;

static gboolean lacks_example(void *number G_GNUC_UNUSED, void *group, void *data G_GNUC_UNUSED)
{
    const GPtrArray *rows = group;
    for (guint i = 0; i < rows->len; i++)
        if (!((const LabelRow *)rows->pdata[i])->label.ignore)
            return FALSE;
    return TRUE;
}

static GHashTable *group_by_frame(const DatasetLayout *set, const DatasetFilter *pick)
{
    GHashTable *groups = groups_new();
    for (guint i = 0; i < set->rows->len; i++) {
        LabelRow *row = &g_array_index(set->rows, LabelRow, i);
        if (is_of_class(row, pick) && is_in_span(row->frame, pick))
            group_add(groups, row->frame, row);
    }
    g_hash_table_foreach_remove(groups, lacks_example, NULL);
    return groups;
}

static bool offer_frame(RecentFrames *recent_frames, const Frame *frame, GPtrArray *rows,
                        Error *error)
{
    Box picture = {0, 0, (float)frame->y.width, (float)frame->y.height};
    drop_unfit(recent_frames->picker, rows, picture);
    if (rows->len == 0)
        return true;
    double bytes = (double)picture_bytes(frame->y.width, frame->y.height);
    recent_frames->credit += recent_frames->allowance;
    if (recent_frames->credit < bytes)
        return true;
    recent_frames->credit -= bytes;
    LabelledImage still = make_still(recent_frames->path, rows, picture);
    still.held = image_copy(frame, error);
    g_array_append_val(recent_frames->picker->stills, still);
    return still.held != NULL;
}

static bool play(RecentFrames *recent_frames, Source *source, Error *error)
{
    for (int number = 1; g_hash_table_size(recent_frames->groups) > 0; number++) {
        SourceFrame next;
        SourceStatus status = source_next(source, &next, error);
        if (status == SOURCE_ENDED)
            error_set(error, "%s: the labels go on after its last frame, %d", recent_frames->path,
                      number - 1);
        if (status != SOURCE_FRAME)
            return false;
        GPtrArray *rows = group_of(recent_frames->groups, number);
        bool taken = !rows || offer_frame(recent_frames, &next.frame, rows, error);
        source_frame_release(&next);
        if (!taken)
            return false;
        g_hash_table_remove(recent_frames->groups, GINT_TO_POINTER(number));
    }
    return true;
}

static bool pick_frames(Picker *picker, const DatasetLayout *set, Error *error)
{
    g_autoptr(GHashTable) groups = group_by_frame(set, picker->pick);
    double allowance = (double)picker->pick->video_bytes / MAX(g_hash_table_size(groups), 1);
    RecentFrames recent_frames = {
        .path = set->video, .groups = groups, .allowance = allowance, .picker = picker};
    Source *source = source_open(&(SourceSettings){.location = set->video}, error);
    bool played = source && play(&recent_frames, source, error);
    source_close(source);
    return played;
}

bool dataset_validate(const DatasetLayout *set, const DatasetFilter *pick, GArray *stills,
                      GPtrArray *unfit, Error *error)
{
    Picker picker = {pick, stills, g_ptr_array_new_with_free_func(g_free), 0};
    bool done = (set->video ? pick_frames : pick_pictures)(&picker, set, error) &&
                check_few_unfit(&picker, error);
    g_ptr_array_extend_and_steal(unfit, picker.unfit);
    return done;
}
