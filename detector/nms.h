/* Non-maximum suppression: turns the many windows that fire on an object into one box. */
#pragma once

#include "base/box.h"
#include "detector/pyramid.h"

typedef struct {
    Box box;
    float score;
    WindowPos position;
    float extra_votes; /* windows beside it that were not looked at or finished, and for which it
                          votes too */
} Hit;

/* Greedy, with box voting. Writes at most `capacity` detections, best first, and returns their
 * number. A detection has the place of its best hit. Overwrites `hits`. */
int nms(Hit *hits, int count, float score_scale, Hit *detections, int capacity);
