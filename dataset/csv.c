#include "dataset/csv.h"

#include <csv.h>
#include <glib.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/files.h"

/* Far outside any image, yet small enough that areas stay finite. */
#define MAX_COORDINATE 1e9

typedef struct {
    CsvVisitor *visit;
    void *context;
    Error *error;
    GPtrArray *cells; /* of the row being read */
    CsvRow row;
    bool failed;
} CsvReader;

static void on_cell(void *text, size_t length, void *context)
{
    CsvReader *reader = context;
    char *cell = g_strstrip(g_strndup(length ? text : "", length));
    g_ptr_array_add(reader->cells, cell);
    if (*cell)
        reader->row.count = (int)reader->cells->len;
}

static void on_row(int terminator G_GNUC_UNUSED, void *context)
{
    CsvReader *reader = context;
    reader->row.cells = (char **)reader->cells->pdata;
    if (reader->row.count > 0 && !reader->visit(&reader->row, reader->context, reader->error))
        reader->failed = true;
    g_ptr_array_set_size(reader->cells, 0);
    reader->row.count = 0;
}

/* With its ending. */
static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    length += text[length] == '\r';
    return length + (text[length] == '\n');
}

/* libcsv does not count lines, so it is fed one at a time. */
static bool parse(CsvReader *reader, struct csv_parser *parser, const char *text)
{
    for (size_t length; *text && !reader->failed; text += length) {
        length = line_length(text);
        reader->row.line++;
        if (csv_parse(parser, text, length, on_cell, on_row, reader) != length)
            return csv_error(parser) == CSV_EPARSE
                       ? error_set(reader->error, "a quotation mark is out of place")
                       : error_no_memory(reader->error);
    }
    if (!reader->failed && csv_fini(parser, on_cell, on_row, reader) != 0)
        return error_set(reader->error, "a quotation mark is never closed");
    return !reader->failed;
}

/* Excel takes a first line such as "sep=;" for the name of the separator, so exports have it. */
static size_t hint_length(const char *text)
{
    return g_ascii_strncasecmp(text, "sep=", strlen("sep=")) == 0 ? strcspn(text, "\r\n") : 0;
}

bool csv_read(const char *path, CsvVisitor *visit, void *context, Error *error)
{
    g_autofree char *text = text_load(path, error);
    if (!text)
        return false;
    const char *first = text + strspn(text, " \t\r\n");
    if (g_str_has_prefix(first, "{\""))
        return error_set(error, "%s: JSON, not a table; give detect or follow --format mot", path);

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const char *separator = strpbrk(first, ",;\t");
    if (separator)
        csv_set_delim(&parser, *separator);

    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    CsvReader reader = {.visit = visit, .context = context, .error = error, .cells = cells};
    reader.row.decimal_comma = csv_get_delim(&parser) == ';';
    bool parsed = parse(&reader, &parser, text + hint_length(text));
    csv_free(&parser);
    return parsed || error_prefix(error, "%s:%d", path, reader.row.line);
}

const char *csv_text(const CsvRow *row, int column)
{
    return column >= 0 && column < row->count ? row->cells[column] : "";
}

bool csv_number(const CsvRow *row, int column, const char *name, double *number, Error *error)
{
    const char *cell = csv_text(row, column);
    g_autofree char *pointed = row->decimal_comma ? g_strdelimit(g_strdup(cell), ",", '.') : NULL;
    char *end;
    *number = g_ascii_strtod(pointed ? pointed : cell, &end);
    if (!*cell || *end || !isfinite(*number))
        return error_set(error, "%s must be a number such as 12.5, not '%s'", name, cell);
    return true;
}

bool csv_whole(const CsvRow *row, int column, const char *name, int least, int *whole, Error *error)
{
    double number;
    if (!csv_number(row, column, name, &number, error) || number < least || number > INT_MAX ||
        number != floor(number))
        return error_set(error, "%s must be a whole number from %d, not '%s'", name, least,
                         csv_text(row, column));
    *whole = (int)number;
    return true;
}

bool csv_flag(const char *text, const char *name, bool *flag, Error *error)
{
    static const char *const YES[] = {"1", "1.0", "1,0", "true", "yes", NULL};
    static const char *const NO[] = {"0", "0.0", "0,0", "false", "no", "", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    *flag = g_strv_contains(YES, word);
    if (!*flag && !g_strv_contains(NO, word))
        return error_set(error, "%s must be 0 or 1, not '%s'", name, text);
    return true;
}

static const char *const BOX_NAMES[] = {"the left edge", "the top edge", "the width", "the height"};

bool csv_make_box(const double numbers[4], Box *box, Error *error)
{
    for (int i = 0; i < 4; i++)
        if (fabs(numbers[i]) > MAX_COORDINATE)
            return error_set(error, "%s, %g, is far outside any picture", BOX_NAMES[i], numbers[i]);
    *box = (Box){(float)numbers[0], (float)numbers[1], (float)numbers[2], (float)numbers[3]};
    return true;
}

bool csv_box(const CsvRow *row, const int columns[4], Box *box, Error *error)
{
    double numbers[4];
    for (int i = 0; i < 4; i++)
        if (!csv_number(row, columns[i], BOX_NAMES[i], &numbers[i], error))
            return false;
    return csv_make_box(numbers, box, error);
}
