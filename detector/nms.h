/* Turns the many windows that fire on an object into one box. */
#pragma once

#include "base/box.h"
#include "detector/pyramid.h"

typedef struct {
    Box box;
    float score;
    WindowPos place;
    int extra_votes; /* windows beside it that were not looked at, and for which it votes too */
} Hit;

/* Greedy suppression with box voting. Writes at most `capacity` finds, best first, and returns
 * their number. A find has the place of its best hit. Overwrites `hits`. */
int nms(Hit *hits, int count, float score_scale, Hit *finds, int capacity);
