#include "dataset/coco.h"

#include <jansson.h>

#include "base/files.h"
#include "dataset/csv.h"

/* A string or a number as text, so that 7, 7.0 and "7" are alike; g_free it. Empty if missing. */
static char *text_of(const json_t *entry, const char *name)
{
    const json_t *value = json_object_get(entry, name);
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.17g", json_real_value(value));
    if (json_is_string(value))
        return g_strstrip(g_strdup(json_string_value(value)));
    return g_strdup(json_is_true(value) ? "true" : "");
}

/* Adds a list's entries to an object, by their ids. Sets that were merged carelessly repeat ids,
 * and their boxes would land on the wrong images. */
static bool index_by_id(const json_t *root, const char *name, json_t *index, Error *error)
{
    const json_t *list = json_object_get(root, name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        g_autofree char *id = text_of(entry, "id");
        const json_t *earlier = json_object_get(index, id);
        if (earlier && !json_equal(earlier, entry))
            return error_set(error, "%s[%zu]: another has the same id, %s", name, i, id);
        if (*id)
            json_object_set(index, id, entry);
    }
    return true;
}

/* The entry that an annotation refers to, or NULL. */
static const json_t *look_up(const json_t *index, const json_t *annotation, const char *reference)
{
    g_autofree char *id = text_of(annotation, reference);
    return json_object_get(index, id);
}

static int image_side(const json_t *image, const char *name)
{
    double side = json_number_value(json_object_get(image, name));
    return (int)CLAMP(side, 0, G_MAXINT);
}

static bool read_label(json_t *annotation, Label *label, Error *error)
{
    double box[4];
    if (json_unpack(annotation, "{s:[FFFF!]}", "bbox", &box[0], &box[1], &box[2], &box[3]) != 0)
        return error_set(error, "bbox must be four numbers: [left, top, width, height]");
    g_autofree char *crowd = text_of(annotation, "iscrowd");
    return csv_make_box(box, &label->box, error) &&
           csv_flag(crowd, "iscrowd", &label->ignore, error);
}

typedef struct {
    const json_t *images, *categories; /* by id */
    GArray *rows;
} CocoReader;

static bool read_annotation(const CocoReader *reader, json_t *annotation, const char *origin,
                            Error *error)
{
    const json_t *image = look_up(reader->images, annotation, "image_id");
    const json_t *category = look_up(reader->categories, annotation, "category_id");
    const char *file = json_string_value(json_object_get(image, "file_name"));
    g_autofree char *class_name = text_of(category, "name");
    if (!file)
        return error_set(error, "its image_id is not that of an image with a file_name");
    if (!*class_name)
        return error_set(error, "its category_id is not that of a category with a name");

    g_autofree char *path = g_strdelimit(g_strdup(file), "\\", '/');
    g_autofree char *name = g_path_get_basename(path);
    LabelRow row = {
        .image = name,
        .class_name = class_name,
        .width = image_side(image, "width"),
        .height = image_side(image, "height"),
    };
    if (!read_label(annotation, &row.label, error))
        return false;
    labels_add(reader->rows, row, "%s", origin);
    return true;
}

bool coco_read(const char *path, GArray *rows, Error *error)
{
    g_autofree char *text = text_load(path, error);
    if (!text)
        return false;
    json_error_t cause;
    json_auto_t *root = json_loads(text, 0, &cause);
    if (!root)
        return error_set(error, "%s:%d: not JSON: %s", path, cause.line, cause.text);
    const json_t *annotations = json_object_get(root, "annotations");
    if (!json_is_array(annotations))
        return error_set(error, "%s: not COCO, which has a list of \"annotations\"", path);

    json_auto_t *images = json_object();
    json_auto_t *categories = json_object();
    if (!index_by_id(root, "images", images, error) ||
        !index_by_id(root, "categories", categories, error))
        return error_prefix(error, "%s", path);
    CocoReader reader = {images, categories, rows};
    for (size_t i = 0; i < json_array_size(annotations); i++) {
        g_autofree char *origin = g_strdup_printf("%s: annotations[%zu]", path, i);
        if (!read_annotation(&reader, json_array_get(annotations, i), origin, error))
            return error_prefix(error, "%s", origin);
    }
    return true;
}
