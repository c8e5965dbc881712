#include "dataset/csv.h"

#include <glib.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(csv, .init = scratch_enter, .fini = scratch_leave);

static Error error;

static bool spell_row(const CsvRow *row, void *spelling, Error *unused G_GNUC_UNUSED)
{
    g_string_append_printf(spelling, "%d", row->line);
    for (int i = 0; i < row->count; i++)
        g_string_append_printf(spelling, "[%s]", row->cells[i]);
    return true;
}

/* Expects each row as its line number and then its cells in brackets. */
static void expect_rows(const char *text, const char *expected)
{
    g_autoptr(GString) spelling = g_string_new(NULL);
    cr_assert(csv_read(scratch_text("t.csv", text), spell_row, spelling, &error), "%s",
              error.message);
    cr_expect_str_eq(spelling->str, expected);
}

static bool read_number(const CsvRow *row, void *number, Error *cause)
{
    return csv_number(row, 1, "it", number, cause);
}

static bool read_second_cell(const char *text, double *number)
{
    return csv_read(scratch_text("t.csv", text), read_number, number, &error);
}

Test(csv, takes_any_separator_and_line_ending)
{
    expect_rows("a,b\nc,d\n", "1[a][b]2[c][d]");
    expect_rows("a;b\r\nc;d,e", "1[a][b]2[c][d,e]");
    expect_rows("a\t\tb\rc\td\r", "1[a][][b]2[c][d]");
}

Test(csv, skips_the_byte_order_mark_and_blank_rows_but_counts_their_lines)
{
    expect_rows("\xEF\xBB\xBF\"a\",b\r\n\r\n,,\r\n  \r\n c , d ,,\r\n", "1[a][b]5[c][d]");
    expect_rows("", "");
}

Test(csv, skips_the_line_that_names_the_separator)
{
    expect_rows("sep=;\r\na,b;c\r\n", "2[a,b][c]");
}

Test(csv, keeps_what_is_quoted_together)
{
    expect_rows("a,\"b,\"\"c\"\"\nd\"\ne,f", "2[a][b,\"c\"\nd]3[e][f]");
}

Test(csv, names_the_line_of_a_stray_quote)
{
    double number;
    cr_expect_not(read_second_cell("a,1\nb\"c,2\n", &number));
    expect_message(error, "t.csv:2: a quotation mark is out of place");
    cr_expect_not(read_second_cell("a,1\n\"b,2", &number));
    expect_message(error, "never closed");
}

Test(csv, refuses_what_is_not_text)
{
    double number;
    cr_expect_not(read_second_cell("\xFF\xFE", &number));
    expect_message(error, "t.csv: not UTF-8");
    cr_expect_not(csv_read("missing.csv", read_number, &number, &error));
    expect_message(error, "missing.csv");
}

Test(csv, reads_a_decimal_comma_only_between_semicolons)
{
    double number;
    cr_assert(read_second_cell("a;1,5", &number));
    cr_expect_eq(number, 1.5);
    cr_expect_not(read_second_cell("a,\"1,500\"", &number));
}

Test(csv, takes_only_finite_numbers)
{
    const char *const texts[] = {"a,", "a,12px", "a,nan", "a,1e999"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        double number;
        cr_expect_not(read_second_cell(texts[i], &number), "%s", texts[i]);
        expect_message(error, "t.csv:1: it must be a number");
    }
}
