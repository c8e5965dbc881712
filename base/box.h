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
    Box box;           /* fits the object, not the padded window; may reach past the frame */
    float confidence;  /* 0..1 */
    int track;         /* NO_TRACK where there is none */
    const char *label; /* interned */
} Detection;

enum { NO_TRACK = -1 };

float box_area(Box box);

/* The area that lies in both. */
float box_overlap(Box a, Box b);

/* Intersection over union. */
float box_iou(Box a, Box b);

/* The box with the same centre and height whose width is `aspect` times its height. */
Box box_with_aspect(Box box, float aspect);

/* What lies in both, which may have no area; and the smallest box that holds both. */
Box box_intersection(Box a, Box b);
Box box_union(Box a, Box b);

static inline float box_centre_x(Box box)
{
    return box.x + box.w / 2;
}

static inline float box_centre_y(Box box)
{
    return box.y + box.h / 2;
}

/* The longer one. */
static inline float box_side(Box box)
{
    return box.w > box.h ? box.w : box.h;
}

static inline Box box_shifted(Box box, float across, float down)
{
    return (Box){box.x + across, box.y + down, box.w, box.h};
}

static inline Box box_scaled(Box box, float across, float down)
{
    return (Box){box.x * across, box.y * down, box.w * across, box.h * down};
}

static inline Box box_padded(Box box, float margin)
{
    return (Box){box.x - margin, box.y - margin, box.w + 2 * margin, box.h + 2 * margin};
}
