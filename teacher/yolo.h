/* The output layouts of YOLOX (Ge and others, 2021) and of Ultralytics' YOLOv8 and YOLO11. Each
 * predicts a box for every cell of three grids, with strides of 8, 16 and 32 pixels. */
#pragma once

#include "teacher/crop.h"
#include "teacher/runtime/runtime.h"

typedef enum {
    YOLOX,         /* a row a cell: the box relative to the cell, objectness, the classes */
    YOLOX_DECODED, /* the same, with the box in pixels */
    YOLOV8,        /* a column a cell: the box in pixels, the classes */
} YoloLayout;

typedef struct {
    YoloLayout layout;
    int class_count;
} YoloFormat;

/* From an output for an input of this size. */
bool yolo_recognise(Matrix output, Size input, YoloFormat *format, Error *error);

/* Writes the crop's pixels to the top left of the input's planes, and pads the rest. */
void yolo_fill_input(YoloLayout layout, const uint8_t *bgr, Size crop, float *planes, Size input);

int yolo_cell_count(Size input);

/* That the cell shows this class, from 0 to 1. */
static inline float yolo_score(YoloLayout layout, Matrix output, int cell, int class)
{
    if (layout == YOLOV8)
        return output.values[(ptrdiff_t)(4 + class) * output.columns + cell];
    const float *row = output.values + (ptrdiff_t)cell * output.columns;
    return row[4] * row[5 + class];
}

/* In the input's pixels. */
Box yolo_box(YoloLayout layout, Matrix output, Size input, int cell);
