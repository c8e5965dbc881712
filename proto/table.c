#include "proto/table.h"

#include <csv.h>
#include <glib.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Far outside any picture, yet small enough that areas stay finite. */
#define MAX_COORDINATE 1e9

typedef struct {
    TableVisitor *visit;
    void *context;
    Error *error;
    GPtrArray *cells; /* of the row being read */
    TableRow row;
    bool failed;
} Reader;

static void on_cell(void *text, size_t length, void *context)
{
    Reader *reader = context;
    char *cell = g_strstrip(g_strndup(length ? text : "", length));
    g_ptr_array_add(reader->cells, cell);
    if (*cell)
        reader->row.count = (int)reader->cells->len;
}

static void on_row(int terminator G_GNUC_UNUSED, void *context)
{
    Reader *reader = context;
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
static bool parse(Reader *reader, struct csv_parser *parser, const char *text)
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

bool table_read(const char *path, TableVisitor *visit, void *context, Error *error)
{
    g_autofree char *contents = NULL;
    g_autoptr(GError) cause = NULL;
    gsize size;
    if (!g_file_get_contents(path, &contents, &size, &cause))
        return error_set(error, "%s", cause->message);
    if (!g_utf8_validate_len(contents, size, NULL))
        return error_set(error, "%s: not UTF-8 text; save it as CSV in UTF-8", path);
    const char *text = contents;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const char *separator = strpbrk(text + strspn(text, " \t\r\n"), ",;\t");
    if (separator)
        csv_set_delim(&parser, *separator);

    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.visit = visit, .context = context, .error = error, .cells = cells};
    reader.row.decimal_comma = csv_get_delim(&parser) == ';';
    bool parsed = parse(&reader, &parser, text);
    csv_free(&parser);
    return parsed || error_prefix(error, "%s:%d", path, reader.row.line);
}

const char *table_text(const TableRow *row, int column)
{
    return column >= 0 && column < row->count ? row->cells[column] : "";
}

bool table_number(const TableRow *row, int column, const char *name, double *number, Error *error)
{
    const char *cell = table_text(row, column);
    g_autofree char *pointed = row->decimal_comma ? g_strdelimit(g_strdup(cell), ",", '.') : NULL;
    char *end;
    *number = g_ascii_strtod(pointed ? pointed : cell, &end);
    if (!*cell || *end || !isfinite(*number))
        return error_set(error, "%s must be a number such as 12.5, not '%s'", name, cell);
    return true;
}

bool table_whole(const TableRow *row, int column, const char *name, int least, int *whole,
                 Error *error)
{
    double number;
    if (!table_number(row, column, name, &number, error) || number < least || number > INT_MAX ||
        number != floor(number))
        return error_set(error, "%s must be a whole number from %d, not '%s'", name, least,
                         table_text(row, column));
    *whole = (int)number;
    return true;
}

bool table_box(const TableRow *row, const int columns[4], Box *box, Error *error)
{
    static const char *const NAMES[] = {"the left edge", "the top edge", "the width", "the height"};
    double values[4];
    for (int i = 0; i < 4; i++) {
        if (!table_number(row, columns[i], NAMES[i], &values[i], error))
            return false;
        if (fabs(values[i]) > MAX_COORDINATE)
            return error_set(error, "%s, %g, is far outside any picture", NAMES[i], values[i]);
    }
    *box = (Box){(float)values[0], (float)values[1], (float)values[2], (float)values[3]};
    return true;
}
