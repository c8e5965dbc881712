#include "dataset/boxes_csv.h"

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(boxes, .init = scratch_enter, .fini = scratch_leave);

#define HEADER "image,x,y,w,h,label,ignore\n"

static Error error;

static GArray *read_text(const char *text)
{
    g_autoptr(GArray) rows = labels_new();
    return boxes_csv_read(scratch_text("boxes.csv", text), rows, &error) ? g_steal_pointer(&rows)
                                                                         : NULL;
}

Test(boxes, finds_columns_by_name_in_any_order_and_case)
{
    g_autoptr(GArray) rows = read_text("Ignore,H,W,note,Y,X,Label,IMAGE\n\n"
                                       "TRUE,4,3,blurred,2,-1.5,car,a b.jpg\n");
    cr_assert(rows && rows->len == 1, "%s", error.message);
    const LabelRow *row = &g_array_index(rows, LabelRow, 0);
    Box box = row->label.box;
    cr_expect(box.x == -1.5f && box.y == 2 && box.w == 3 && box.h == 4);
    cr_expect_str_eq(row->image, "a b.jpg");
    cr_expect_str_eq(row->class_name, "car");
    cr_expect(row->label.ignore);
    cr_expect_str_eq(row->origin, "boxes.csv:3");
}

Test(boxes, does_without_label_and_ignore)
{
    g_autoptr(GArray) rows = read_text("image,x,y,w,h\na.jpg,1,2,3,4\n");
    cr_assert(rows, "%s", error.message);
    cr_expect_null(g_array_index(rows, LabelRow, 0).class_name);
    cr_expect_not(g_array_index(rows, LabelRow, 0).label.ignore);
}

Test(boxes, names_the_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"a.jpg,1,2,3,4\n", "boxes.csv:1: no column is named 'image'"},
        {"image,x,y,w,h,X\n", "boxes.csv:1: the header has two columns named 'x'"},
        {HEADER "a.jpg,1,2,3\n", "boxes.csv:2: the height must be a number"},
        {HEADER "a.jpg,1,5,2,3,4,car,0\n", "boxes.csv:2: 8 cells, but the header has 7"},
        {HEADER "a.jpg,1e30,2,3,4,car,0\n", "boxes.csv:2: the left edge, 1e+30, is far outside"},
        {HEADER "a.jpg,1,2,3,4,car,maybe\n", "boxes.csv:2: ignore must be 0 or 1"},
        {HEADER "a.jpg,1,2,3,4,,0\n", "boxes.csv:2: the label is missing"},
        {HEADER ",1,2,3,4,car,0\n", "boxes.csv:2: the image is missing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_null(read_text(cases[i][0]));
        expect_message(error, cases[i][1]);
    }
}
