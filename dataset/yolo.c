#include "dataset/yolo.h"

#include <fnmatch.h>
#include <string.h>
#include <yaml.h>

#include "base/files.h"
#include "dataset/csv.h"

enum { CLASS, CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, COLUMN_COUNT };

/* A box may overhang its image, but a number beyond this is no fraction of it. */
static const float MAX_FRACTION = 2;

typedef struct {
    const char *path;
    char *stem;
    GArray *rows;
} YoloReader;

static bool read_box(const YoloReader *reader, const CsvRow *row, Error *error)
{
    if (row->count != COLUMN_COUNT)
        return error_set(error,
                         "expected YOLO's five numbers, class x y width height, but found %d",
                         row->count);
    int class;
    Box box;
    if (!csv_whole(row, CLASS, "the class", 0, &class, error) ||
        !csv_box(row, (int[]){CENTRE_X, CENTRE_Y, WIDTH, HEIGHT}, &box, error))
        return false;
    if (MAX(MAX(box.x, box.y), MAX(box.w, box.h)) > MAX_FRACTION)
        return error_set(error, "YOLO boxes are fractions of the picture from 0 to 1, not pixels");

    box.x -= box.w / 2;
    box.y -= box.h / 2;
    g_autofree char *number = g_strdup_printf("%d", class);
    LabelRow label = {
        .stem = reader->stem, .class_name = number, .label.box = box, .relative = true};
    labels_add(reader->rows, label, "%s:%d", reader->path, row->line);
    return true;
}

/* Spaces do not separate a table's cells, so a line comes as one. */
static bool read_line(const CsvRow *line, void *reader, Error *error)
{
    if (line->count > 1)
        return read_box(reader, line, error);
    g_auto(GStrv) words = g_regex_split_simple(" +", line->cells[0], 0, 0);
    CsvRow row = {.cells = words, .count = (int)g_strv_length(words), .line = line->line};
    return read_box(reader, &row, error);
}

bool yolo_read(const char *path, GArray *rows, Error *error)
{
    g_autofree char *stem = labels_stem(path);
    return csv_read(path, read_line, &(YoloReader){path, stem, rows}, error);
}

/* ---- Class names, gathered in a table from number to name ---- */

static void append_name(GHashTable *names, const char *name)
{
    g_hash_table_insert(names, g_strdup_printf("%u", g_hash_table_size(names)), g_strdup(name));
}

/* Not as a table, since a name may hold commas and quotes. */
static void read_lines(const char *text, GHashTable *names)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", 0);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            append_name(names, *line);
}

/* Empty unless the node is a scalar. */
static const char *scalar(yaml_document_t *document, int index)
{
    const yaml_node_t *node = yaml_document_get_node(document, index);
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Both `[cat, dog]` and `{0: cat, 1: dog}` are in use. */
static void collect_names(yaml_document_t *document, const yaml_node_t *node, GHashTable *names)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            append_name(names, scalar(document, *item));
    } else if (node->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            g_hash_table_insert(names, g_strdup(scalar(document, pair->key)),
                                g_strdup(scalar(document, pair->value)));
    }
}

static void find_names(yaml_document_t *document, GHashTable *names)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++)
        if (strcmp(scalar(document, pair->key), "names") == 0)
            collect_names(document, yaml_document_get_node(document, pair->value), names);
}

static bool read_yaml(const char *path, const char *text, GHashTable *names, Error *error)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return error_no_memory(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));

    yaml_document_t document;
    bool parsed = yaml_parser_load(&parser, &document);
    if (parsed) {
        find_names(&document, names);
        yaml_document_delete(&document);
    } else {
        error_set(error, "%s:%zu: %s", path, parser.problem_mark.line + 1, parser.problem);
    }
    yaml_parser_delete(&parser);
    return parsed;
}

static bool read_names(const char *path, GHashTable *names, Error *error)
{
    g_autofree char *text = text_load(path, error);
    if (!text)
        return false;
    if (fnmatch("*.y?(a)ml", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return read_yaml(path, text, names, error);
    read_lines(text, names);
    return true;
}

bool yolo_name_classes(const char *path, GArray *rows, Error *error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!read_names(path, names, error))
        return false;
    for (guint i = 0; i < rows->len; i++) {
        LabelRow *row = &g_array_index(rows, LabelRow, i);
        const char *name = g_hash_table_lookup(names, row->class_name);
        if (!name || !*name)
            return error_set(error, "%s: class %s has no name in %s", row->origin, row->class_name,
                             path);
        g_free(row->class_name);
        row->class_name = g_strdup(name);
    }
    return true;
}
