#include "proto/coco.h"

#include <jansson.h>
#include <stdlib.h>

/* An id, which may be a number or a string, as a key; free it. NULL if the entry has none. */
static char *id_key(const json_t *entry, const char *name)
{
    return json_dumps(json_object_get(entry, name), JSON_ENCODE_ANY);
}

/* A list's entries as an object, by their ids. */
static json_t *index_by_id(const json_t *list)
{
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        char *key = id_key(entry, "id");
        json_object_set(index, key, entry);
        free(key);
    }
    return index;
}

/* The entry that an annotation refers to, or NULL. */
static const json_t *look_up(const json_t *index, const json_t *annotation, const char *reference)
{
    char *key = id_key(annotation, reference);
    const json_t *entry = json_object_get(index, key);
    free(key);
    return entry;
}

static int picture_side(const json_t *image, const char *name)
{
    double side = json_number_value(json_object_get(image, name));
    return (int)CLAMP(side, 0, G_MAXINT);
}

static bool read_label(json_t *annotation, Label *label, Error *error)
{
    double x, y, w, h;
    if (json_unpack(annotation, "{s:[FFFF!]}", "bbox", &x, &y, &w, &h) != 0)
        return error_set(error, "bbox must be four numbers: [left, top, width, height]");
    const json_t *crowd = json_object_get(annotation, "iscrowd");
    label->box = (Box){(float)x, (float)y, (float)w, (float)h};
    label->ignore = json_is_true(crowd) || json_number_value(crowd) != 0;
    return true;
}

typedef struct {
    const json_t *images, *categories; /* by id */
    GArray *rows;
} Reader;

static bool read_annotation(const Reader *reader, json_t *annotation, const char *origin,
                            Error *error)
{
    const json_t *image = look_up(reader->images, annotation, "image_id");
    const json_t *category = look_up(reader->categories, annotation, "category_id");
    const char *file = json_string_value(json_object_get(image, "file_name"));
    const char *class_name = json_string_value(json_object_get(category, "name"));
    if (!file)
        return error_set(error, "its image_id is not that of an image with a file_name");
    if (!class_name || !*class_name)
        return error_set(error, "its category_id is not that of a category with a name");

    g_autofree char *path = g_strdelimit(g_strdup(file), "\\", '/');
    g_autofree char *name = g_path_get_basename(path);
    LabelRow row = {
        .image = name,
        .class_name = (char *)class_name,
        .width = picture_side(image, "width"),
        .height = picture_side(image, "height"),
    };
    if (!read_label(annotation, &row.label, error))
        return false;
    labels_add(reader->rows, row, "%s", origin);
    return true;
}

bool coco_read(const char *path, GArray *rows, Error *error)
{
    json_error_t fault;
    json_auto_t *root = json_load_file(path, 0, &fault);
    if (!root)
        return fault.line > 0
                   ? error_set(error, "%s:%d: not JSON: %s", path, fault.line, fault.text)
                   : error_set(error, "%s", fault.text);
    const json_t *annotations = json_object_get(root, "annotations");
    if (!json_is_array(annotations))
        return error_set(error, "%s: not COCO, which has a list of \"annotations\"", path);

    json_auto_t *images = index_by_id(json_object_get(root, "images"));
    json_auto_t *categories = index_by_id(json_object_get(root, "categories"));
    Reader reader = {images, categories, rows};
    for (size_t i = 0; i < json_array_size(annotations); i++) {
        g_autofree char *origin = g_strdup_printf("%s: annotations[%zu]", path, i);
        if (!read_annotation(&reader, json_array_get(annotations, i), origin, error))
            return error_prefix(error, "%s", origin);
    }
    return true;
}
