#include "teacher/yolo.h"

#include <math.h>

enum { FINEST_STRIDE = 8, COARSEST_STRIDE = 32, BOX_FIELDS = 4, PADDING = 114 };

static int cells_at(Size input, int stride)
{
    return (input.width / stride) * (input.height / stride);
}

int yolo_cell_count(Size input)
{
    int count = 0;
    for (int stride = FINEST_STRIDE; stride <= COARSEST_STRIDE; stride *= 2)
        count += cells_at(input, stride);
    return count;
}

bool yolo_recognise(Matrix output, Size input, YoloFormat *format, Error *error)
{
    int cells = yolo_cell_count(input);
    if (output.rows == cells && output.columns > BOX_FIELDS + 1) {
        /* The last of the finest cells is at the far right, and a relative x is about a cell. */
        float x = output.values[(ptrdiff_t)(cells_at(input, FINEST_STRIDE) - 1) * output.columns];
        *format = (YoloFormat){x > (float)input.width / 2 ? YOLOX_DECODED : YOLOX,
                               output.columns - BOX_FIELDS - 1};
        return true;
    }
    if (output.columns == cells && output.rows > BOX_FIELDS) {
        *format = (YoloFormat){YOLOV8, output.rows - BOX_FIELDS};
        return true;
    }
    return error_set(error,
                     "at %dx%d its output is [1, %d, %d]; YOLOX's would be [1, %d, 5 + classes], "
                     "and YOLOv8's [1, 4 + classes, %d]",
                     input.width, input.height, output.rows, output.columns, cells, cells);
}

/* YOLOX takes blue first, from 0 to 255, and YOLOv8 red first, from 0 to 1. */
void yolo_fill_input(YoloLayout layout, const uint8_t *bgr, Size crop, float *planes, Size input)
{
    float unit = layout == YOLOV8 ? 1.0F / UINT8_MAX : 1;
    for (int plane = 0; plane < 3; plane++) {
        const uint8_t *in = bgr + (layout == YOLOV8 ? 2 - plane : plane);
        for (int y = 0; y < input.height; y++) {
            int shown = y < crop.height ? crop.width : 0;
            for (int x = 0; x < shown; x++, in += 3)
                *planes++ = unit * (float)*in;
            for (int x = shown; x < input.width; x++)
                *planes++ = unit * PADDING;
        }
    }
}

static Box box_around(float x, float y, float w, float h)
{
    return (Box){x - w / 2, y - h / 2, w, h};
}

Box yolo_box(YoloLayout layout, Matrix output, Size input, int cell)
{
    ptrdiff_t next = layout == YOLOV8 ? output.columns : 1;
    const float *at = output.values + (ptrdiff_t)cell * (layout == YOLOV8 ? 1 : output.columns);
    float x = at[0], y = at[next], w = at[2 * next], h = at[3 * next];
    if (layout != YOLOX)
        return box_around(x, y, w, h);

    int stride = FINEST_STRIDE;
    for (; cell >= cells_at(input, stride); stride *= 2)
        cell -= cells_at(input, stride);
    int column = cell % (input.width / stride), row = cell / (input.width / stride);
    float unit = (float)stride;
    return box_around((x + (float)column) * unit, (y + (float)row) * unit, expf(w) * unit,
                      expf(h) * unit);
}
