#include "dataset/mot.h"

#include <float.h>
#include <glib.h>
#include <inttypes.h>

#include "dataset/csv.h"

enum { FRAME, TRACK, LEFT, TOP, WIDTH, HEIGHT, CONFIDENCE, CLASS, VISIBILITY, TRUTH_COLUMNS };
/* Rows of this length end in a position in the world instead of a class and a visibility. */
enum { MAX_COLUMNS = 10 };

static bool read_visibility(const CsvRow *row, double *visibility, Error *error)
{
    *visibility = -1;
    if (row->count == TRUTH_COLUMNS &&
        !csv_number(row, VISIBILITY, "the visibility", visibility, error))
        return false;
    if (*visibility < 0)
        *visibility = 1;
    return true;
}

static bool parse_row(const CsvRow *row, MotRow *parsed, Error *error)
{
    if (row->count <= CONFIDENCE || row->count > MAX_COLUMNS)
        return error_set(error,
                         "expected frame,id,left,top,width,height,confidence and at most three "
                         "more cells, with commas between them, but found %d",
                         row->count);
    return csv_whole(row, FRAME, "the frame", 1, &parsed->frame, error) &&
           csv_whole(row, TRACK, "the track", NO_TRACK, &parsed->track, error) &&
           csv_box(row, (int[]){LEFT, TOP, WIDTH, HEIGHT}, &parsed->box, error) &&
           csv_number(row, CONFIDENCE, "the confidence", &parsed->confidence, error) &&
           read_visibility(row, &parsed->visibility, error);
}

static bool has_area(Box box)
{
    return box.w > 0 && box.h > 0;
}

static bool read_row(const CsvRow *row, void *result, Error *error)
{
    MotRow parsed = {0};
    if (!parse_row(row, &parsed, error))
        return false;
    if (has_area(parsed.box))
        g_array_append_val(result, parsed);
    return true;
}

bool mot_read(const char *path, MotRows *result, Error *error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(MotRow));
    if (!csv_read(path, read_row, rows, error))
        return false;
    result->count = (int)rows->len;
    result->items = g_array_steal(rows, NULL);
    return true;
}

typedef struct {
    const char *path;
    GArray *rows;
} LabelFile;

/* A spreadsheet may have turned 1 into 1.0. Some tools write a word instead. */
static char *name_class(const CsvRow *row)
{
    int number;
    Error no_number;
    return csv_whole(row, CLASS, "the class", -1, &number, &no_number)
               ? g_strdup_printf("%d", number)
               : g_strdup(row->cells[CLASS]);
}

static bool read_label(const CsvRow *row, void *context, Error *error)
{
    const LabelFile *file = context;
    MotRow parsed = {0};
    if (!parse_row(row, &parsed, error))
        return false;
    bool ignore = !mot_row_is_plain(&parsed);
    bool has_class = !ignore && row->count > CLASS && row->count <= TRUTH_COLUMNS;
    g_autofree char *class_name = has_class ? name_class(row) : NULL;
    LabelRow label = {
        .frame = parsed.frame,
        .class_name = class_name,
        .label = {parsed.box, ignore},
    };
    if (has_area(parsed.box))
        labels_add(file->rows, label, "%s:%d", file->path, row->line);
    return true;
}

bool mot_read_labels(const char *path, GArray *rows, Error *error)
{
    if (!csv_read(path, read_label, &(LabelFile){path, rows}, error))
        return false;
    labels_unname_sole_class(rows);
    return true;
}

void mot_write(FILE *file, int64_t frame, const Detection *detection)
{
    Box box = detection->box;
    fprintf(file, "%" PRId64 ",%d,%.2f,%.2f,%.2f,%.2f,%.*g,-1,-1,-1\n", frame, detection->track,
            box.x, box.y, box.w, box.h, FLT_DECIMAL_DIG, detection->confidence);
}
