#include "base/box.h"

#include <math.h>

/* The length that two intervals share. */
static float shared_length(float start_a, float length_a, float start_b, float length_b)
{
    float end_a = start_a + length_a;
    float end_b = start_b + length_b;
    float length = (end_a < end_b ? end_a : end_b) - (start_a > start_b ? start_a : start_b);
    return length > 0 ? length : 0;
}

float box_area(Box box)
{
    return box.w * box.h;
}

float box_overlap(Box a, Box b)
{
    return shared_length(a.x, a.w, b.x, b.w) * shared_length(a.y, a.h, b.y, b.h);
}

float box_iou(Box a, Box b)
{
    float shared = box_overlap(a, b);
    return shared > 0 ? shared / (box_area(a) + box_area(b) - shared) : 0;
}

Box box_with_aspect(Box box, float aspect)
{
    float width = box.h * aspect;
    return (Box){box.x + (box.w - width) / 2, box.y, width, box.h};
}

Box box_intersection(Box a, Box b)
{
    return (Box){fmaxf(a.x, b.x), fmaxf(a.y, b.y), shared_length(a.x, a.w, b.x, b.w),
                 shared_length(a.y, a.h, b.y, b.h)};
}

Box box_union(Box a, Box b)
{
    float x = fminf(a.x, b.x), y = fminf(a.y, b.y);
    return (Box){x, y, fmaxf(a.x + a.w, b.x + b.w) - x, fmaxf(a.y + a.h, b.y + b.h) - y};
}
