#include "dataset/mot.h"

#include <glib.h>
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

static MotRows rows;
static Error error;

static void clean_up(void)
{
    g_free(rows.items);
    scratch_leave();
}

TestSuite(mot, .init = scratch_enter, .fini = clean_up);

static bool read_text(const char *text)
{
    return mot_read(scratch_text("gt.txt", text), &rows, &error);
}

Test(mot, takes_visibility_only_from_rows_of_truth)
{
    cr_assert(read_text("1,1,0,0,5,9,1,1,0.25\n"
                        "1,1,0,0,5,9,1,1,-1\n"
                        "1,1,0,0,5,9,1,4.5,0.25,0\n"
                        "1,1,0,0,5,9,1\n"));
    cr_assert_eq(rows.count, 4);
    for (int i = 0; i < rows.count; i++)
        cr_expect_eq(rows.items[i].visibility, i == 0 ? 0.25 : 1);
}

Test(mot, reads_the_track)
{
    cr_assert(read_text("1,-1,0,0,5,9,1\n1,12.0,0,0,5,9,1\n"));
    cr_expect(rows.items[0].track == NO_TRACK && rows.items[1].track == 12);
}

Test(mot, drops_a_box_with_no_area)
{
    cr_assert(read_text("1,1,0,0,0,9,1\n2.0,1,0,0,5,9,1\n3,1,0,0,5,-9,1\n"));
    cr_assert_eq(rows.count, 1);
    cr_expect_eq(rows.items[0].frame, 2);
}

Test(mot, names_the_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"1,1,0,0,5,9,1\n0,1,0,0,5,9,1\n", "gt.txt:2: the frame must be a whole number from 1"},
        {"1.5,1,0,0,5,9,1\n", "gt.txt:1: the frame must be"},
        {"1e10,1,0,0,5,9,1\n", "gt.txt:1: the frame must be"},
        {"1,bob,0,0,5,9,1\n", "gt.txt:1: the track must be a whole number from -1"},
        {"1,1,0,0,5,9\n", "gt.txt:1: expected frame,id,left"},
        {"1,1,0,0,5,9,high\n", "gt.txt:1: the confidence must be a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_not(read_text(cases[i][0]));
        expect_message(error, cases[i][1]);
    }
}

Test(mot, writes_the_documented_row)
{
    char text[80] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    mot_write(file, 7, &(Detection){{-1.5f, 2, 30.25f, 80}, 0.75f, NO_TRACK, "person"});
    fclose(file);
    cr_expect_str_eq(text, "7,-1,-1.50,2.00,30.25,80.00,0.75,-1,-1,-1\n");
}

Test(mot, keeps_the_order_of_neighbouring_confidences)
{
    const float confidences[] = {1, nextafterf(1, 0), nextafterf(1e-9f, 1), 1e-9f};
    FILE *file = fopen("found.txt", "w");
    for (size_t i = 0; i < G_N_ELEMENTS(confidences); i++)
        mot_write(file, 1, &(Detection){{0, 0, 5, 9}, confidences[i], NO_TRACK, "person"});
    fclose(file);

    cr_assert(mot_read("found.txt", &rows, &error));
    cr_assert_eq(rows.count, G_N_ELEMENTS(confidences));
    for (int i = 1; i < rows.count; i++)
        cr_expect_lt(rows.items[i].confidence, rows.items[i - 1].confidence);
}
