/* Upright rectangles in source pixels, from the top left corner. */
#pragma once

typedef struct {
    float x, y, w, h;
} Box;

/* The same in whole cells of a grid. Right and bottom are one past the last. */
typedef struct {
    int left, top, right, bottom;
} Cells;

typedef struct {
    Box box;          /* fits the object, not the padded window; may reach past the frame */
    float confidence; /* 0..1 */
    int track;        /* NO_TRACK where there is none */
} Detection;

enum { NO_TRACK = -1 };

float box_area(Box box);

/* The area that lies in both. */
float box_overlap(Box a, Box b);

/* Intersection over union. */
float box_iou(Box a, Box b);

/* The box with the same centre and height whose width is `aspect` times its height. */
Box box_with_aspect(Box box, float aspect);
