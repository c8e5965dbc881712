#include "proto/boxes.h"

#include "proto/table.h"

enum { IMAGE, X, Y, W, H, LABEL, IGNORE, COLUMN_COUNT, FIRST_OPTIONAL = LABEL, ABSENT = -1 };

static const char *const COLUMN_NAMES[] = {"image", "x", "y", "w", "h", "label", "ignore"};

typedef struct {
    const char *path;
    int width; /* of the header; 0 until it is read */
    int columns[COLUMN_COUNT];
    GArray *rows;
} Reader;

static bool find_column(const TableRow *header, const char *name, int *column, Error *error)
{
    *column = ABSENT;
    for (int i = 0; i < header->count; i++) {
        if (g_ascii_strcasecmp(header->cells[i], name) != 0)
            continue;
        if (*column != ABSENT)
            return error_set(error, "the header has two columns named '%s'", name);
        *column = i;
    }
    return true;
}

static bool read_header(Reader *reader, const TableRow *header, Error *error)
{
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (!find_column(header, COLUMN_NAMES[i], &reader->columns[i], error))
            return false;
        if (reader->columns[i] == ABSENT && i < FIRST_OPTIONAL)
            return error_set(error,
                             "no column is named '%s'; the first row must be a header such as "
                             "image,x,y,w,h,label,ignore",
                             COLUMN_NAMES[i]);
    }
    reader->width = header->count;
    return true;
}

static bool read_ignore(const char *cell, bool *ignore, Error *error)
{
    static const char *const YES[] = {"1", "1.0", "true", "yes", NULL};
    static const char *const NO[] = {"0", "0.0", "false", "no", "", NULL};
    g_autofree char *word = g_ascii_strdown(cell, -1);
    *ignore = g_strv_contains(YES, word);
    if (!*ignore && !g_strv_contains(NO, word))
        return error_set(error, "ignore must be 0 or 1, not '%s'", cell);
    return true;
}

static bool read_box(Reader *reader, const TableRow *row, Error *error)
{
    const int *columns = reader->columns;
    const char *image = table_text(row, columns[IMAGE]);
    const char *class_name = columns[LABEL] == ABSENT ? NULL : table_text(row, columns[LABEL]);
    if (row->count > reader->width)
        return error_set(error, "%d cells, but the header has %d", row->count, reader->width);
    if (!*image)
        return error_set(error, "the image is missing");

    Label label;
    if (!table_box(row, &columns[X], &label.box, error) ||
        !read_ignore(table_text(row, columns[IGNORE]), &label.ignore, error))
        return false;
    if (label.box.w <= 0 || label.box.h <= 0)
        return error_set(error, "the width and height must be above 0");
    if (class_name && !*class_name)
        return error_set(error, "the label is missing");

    LabelRow box = {.image = (char *)image, .class_name = (char *)class_name, .label = label};
    labels_add(reader->rows, box, "%s:%d", reader->path, row->line);
    return true;
}

static bool read_row(const TableRow *row, void *context, Error *error)
{
    Reader *reader = context;
    return reader->width ? read_box(reader, row, error) : read_header(reader, row, error);
}

bool boxes_read(const char *path, GArray *rows, Error *error)
{
    return table_read(path, read_row, &(Reader){.path = path, .rows = rows}, error);
}
