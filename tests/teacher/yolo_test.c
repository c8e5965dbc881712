#include "teacher/yolo.h"

#include <criterion/criterion.h>
#include <math.h>

/* 32 cells at a stride of 8, then 8 at 16, then 2 at 32. */
static const Size INPUT = {64, 32};
enum { CELLS = 42, COLUMNS = 7 };

static void expect_box(Box box, Box expected)
{
    cr_assert_gt(box_iou(box, expected), 0.999F, "%g %g %g %g", box.x, box.y, box.w, box.h);
}

Test(yolo, reads_yolox_relative_to_its_cell)
{
    enum { CELL = 32 + 4 + 2 }; /* the third of the second row at 16 */
    float rows[CELLS][COLUMNS] = {[CELL] = {0.5F, 0.25F, 0, logf(2), 0.5F, 0.2F, 0.8F}};
    Matrix output = {(const float *)rows, CELLS, COLUMNS};
    YoloFormat format;
    cr_assert(yolo_recognise(output, INPUT, &format, &(Error){""}));
    cr_assert(format.layout == YOLOX && format.class_count == 2);
    expect_box(yolo_box(YOLOX, output, INPUT, CELL), (Box){32, 4, 16, 32});
    cr_assert_float_eq(yolo_score(YOLOX, output, CELL, 1), 0.4F, 1e-6F);
}

Test(yolo, tells_decoded_yolox_by_its_last_fine_cell)
{
    float rows[CELLS][COLUMNS] = {[31] = {60, 28, 8, 4}};
    Matrix output = {(const float *)rows, CELLS, COLUMNS};
    YoloFormat format;
    cr_assert(yolo_recognise(output, INPUT, &format, &(Error){""}));
    cr_assert_eq(format.layout, YOLOX_DECODED);
    expect_box(yolo_box(format.layout, output, INPUT, 31), (Box){56, 26, 8, 4});
}

Test(yolo, reads_yolov8_by_columns)
{
    float rows[6][CELLS] = {{[9] = 20}, {[9] = 10}, {[9] = 8}, {[9] = 12}, {0}, {[9] = 0.75F}};
    Matrix output = {(const float *)rows, 6, CELLS};
    YoloFormat format;
    cr_assert(yolo_recognise(output, INPUT, &format, &(Error){""}));
    cr_assert(format.layout == YOLOV8 && format.class_count == 2);
    expect_box(yolo_box(YOLOV8, output, INPUT, 9), (Box){16, 4, 8, 12});
    cr_assert_eq(yolo_score(YOLOV8, output, 9, 1), 0.75F);
}

Test(yolo, pads_the_crop_and_orders_its_colours)
{
    const uint8_t bgr[] = {51, 102, 255};
    float planes[3][2];
    yolo_fill_input(YOLOX, bgr, (Size){1, 1}, (float *)planes, (Size){2, 1});
    cr_assert(planes[0][0] == 51 && planes[2][0] == 255 && planes[1][1] == 114);
    yolo_fill_input(YOLOV8, bgr, (Size){1, 1}, (float *)planes, (Size){2, 1});
    cr_assert_float_eq(planes[0][0], 1, 1e-6F);
    cr_assert_float_eq(planes[2][0], 0.2F, 1e-6F);
    cr_assert_float_eq(planes[1][1], 114.0F / 255, 1e-6F);
}
