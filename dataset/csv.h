/* Rows of delimited UTF-8 text, as editors and spreadsheets save them. The separator is the first
 * comma, semicolon or tab in the file. Cells may be quoted. A byte-order mark, any line ending,
 * a first line of "sep=", blank rows and spaces around a cell are all accepted. */
#pragma once

#include "base/box.h"
#include "base/error.h"

typedef struct {
    char *const *cells;
    int count;          /* at least 1; empty cells at the end of the row are not counted */
    int line;           /* from 1 */
    bool decimal_comma; /* allowed, as it is between semicolons */
} CsvRow;

/* The row is valid for the call. */
typedef bool CsvVisitor(const CsvRow *row, void *context, Error *error);

/* Visits each row until one fails. The error then starts with "path:line". */
bool csv_read(const char *path, CsvVisitor *visit, void *context, Error *error);

/* Empty if the row has no such column. */
const char *csv_text(const CsvRow *row, int column);

/* A finite number. `name` is what the error calls the column. */
bool csv_number(const CsvRow *row, int column, const char *name, double *number, Error *error);

/* A whole number, no less than `least`. */
bool csv_whole(const CsvRow *row, int column, const char *name, int least, int *whole,
               Error *error);

/* From the columns of its left, top, width and height. The size may be zero or negative. */
bool csv_box(const CsvRow *row, const int columns[4], Box *box, Error *error);

/* ---- The same rules, for formats that are no tables ---- */

/* 1, true or yes in any case; their opposites; or nothing, for false. */
bool csv_flag(const char *text, const char *name, bool *flag, Error *error);

/* From its left, top, width and height, unless one is far outside any image. */
bool csv_make_box(const double numbers[4], Box *box, Error *error);
