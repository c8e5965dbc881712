#include "dataset/boxes_csv.h"

#include <math.h>

#include "dataset/csv.h"

enum { IMAGE, X, Y, W, H, RIGHT, BOTTOM, LABEL, IGNORE, COLUMN_COUNT, ABSENT = -1 };

enum { MAX_NAMES = 5 };

/* A column goes by the first of its names that the header has. A class column that was skipped
 * as unknown would merge the classes silently. */
static const char *const COLUMN_NAMES[COLUMN_COUNT][MAX_NAMES] = {
    {"image", "filename", "file", "file_name", "image_name"},
    {"x", "left", "xmin", "x_min", "x1"},
    {"y", "top", "ymin", "y_min", "y1"},
    {"w", "width"},
    {"h", "height"},
    {"right", "xmax", "x_max", "x2"},
    {"bottom", "ymax", "y_max", "y2"},
    {"label", "labels", "class", "class_name", "category"},
    {"ignore", "difficult", "iscrowd"},
};

typedef struct {
    const char *path;
    int width; /* of the header; 0 until it is read */
    int columns[COLUMN_COUNT];
    GArray *rows;
} BoxesReader;

static bool find_column(const CsvRow *header, const char *name, int *column, Error *error)
{
    for (int i = 0; i < header->count; i++) {
        if (g_ascii_strcasecmp(header->cells[i], name) != 0)
            continue;
        if (*column != ABSENT)
            return error_set(error, "the header has two columns named '%s'", name);
        *column = i;
    }
    return true;
}

static bool find_any_column(const CsvRow *header, const char *const names[MAX_NAMES], int *column,
                            Error *error)
{
    *column = ABSENT;
    for (int i = 0; *column == ABSENT && i < MAX_NAMES && names[i]; i++)
        if (!find_column(header, names[i], column, error))
            return false;
    return true;
}

static bool has_corners(const BoxesReader *reader)
{
    return reader->columns[RIGHT] != ABSENT && reader->columns[BOTTOM] != ABSENT;
}

static bool read_header(BoxesReader *reader, const CsvRow *header, Error *error)
{
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (!find_any_column(header, COLUMN_NAMES[i], &reader->columns[i], error))
            return false;
    }
    for (int i = 0; i <= (has_corners(reader) ? Y : H); i++) {
        if (reader->columns[i] == ABSENT)
            return error_set(error,
                             "no column is named '%s'; the first row must be a header such as "
                             "image,x,y,w,h,label or filename,class,xmin,ymin,xmax,ymax",
                             COLUMN_NAMES[i][0]);
    }
    reader->width = header->count;
    return true;
}

/* Beside corners, a width or a height is the image's side, unless it repeats the box's. */
static bool read_image_side(const CsvRow *row, int column, const char *name, float box_side,
                            int *side, Error *error)
{
    double number = 0;
    if (*csv_text(row, column) && !csv_number(row, column, name, &number, error))
        return false;
    *side = fabs(number - box_side) <= 1 ? 0 : (int)CLAMP(number, 0, G_MAXINT);
    return true;
}

static bool read_corners(const int *columns, const CsvRow *row, LabelRow *read, Error *error)
{
    double left, top, right, bottom;
    Box *box = &read->label.box;
    return csv_number(row, columns[X], "the left edge", &left, error) &&
           csv_number(row, columns[Y], "the top edge", &top, error) &&
           csv_number(row, columns[RIGHT], "the right edge", &right, error) &&
           csv_number(row, columns[BOTTOM], "the bottom edge", &bottom, error) &&
           csv_make_box((double[]){left, top, right - left, bottom - top}, box, error) &&
           read_image_side(row, columns[W], "the width", box->w, &read->width, error) &&
           read_image_side(row, columns[H], "the height", box->h, &read->height, error);
}

static bool read_box(BoxesReader *reader, const CsvRow *row, Error *error)
{
    const int *columns = reader->columns;
    const char *image = csv_text(row, columns[IMAGE]);
    const char *class_name = columns[LABEL] == ABSENT ? NULL : csv_text(row, columns[LABEL]);
    if (row->count > reader->width)
        return error_set(error, "%d cells, but the header has %d", row->count, reader->width);
    if (!*image)
        return error_set(error, "the image is missing");

    LabelRow box = {.image = (char *)image, .class_name = (char *)class_name};
    if (!(has_corners(reader) ? read_corners(columns, row, &box, error)
                              : csv_box(row, &columns[X], &box.label.box, error)) ||
        !csv_flag(csv_text(row, columns[IGNORE]), "ignore", &box.label.ignore, error))
        return false;
    if (class_name && !*class_name)
        return error_set(error, "the label is missing");
    labels_add(reader->rows, box, "%s:%d", reader->path, row->line);
    return true;
}

static bool read_row(const CsvRow *row, void *context, Error *error)
{
    BoxesReader *reader = context;
    return reader->width ? read_box(reader, row, error) : read_header(reader, row, error);
}

bool boxes_csv_read(const char *path, GArray *rows, Error *error)
{
    return csv_read(path, read_row, &(BoxesReader){.path = path, .rows = rows}, error);
}
