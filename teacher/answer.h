/* What the teacher saw in one region of a frame. */
#pragma once

#include <stdbool.h>

#include "base/box.h"

enum { MAX_LABELS = 16, ANSWER_MAX_DETECTIONS = 64 };

/* Classes by name. The names are interned, and so are compared as pointers. */
typedef struct {
    const char *names[MAX_LABELS];
    int count;
} Labels;

typedef struct {
    Box region;
    float zoom_x, zoom_y;                        /* the network's pixels for each of the frame's */
    Detection detections[ANSWER_MAX_DETECTIONS]; /* most confident first, within the region */
    int count;
} Answer;

static const float MIN_VISIBLE_SIDE = 56; /* in the network's pixels */
static const float ENLARGED = 1.5F;

/* Whether an object in this box was large enough for its absence to mean anything. */
static inline bool answer_can_show(const Answer *answer, Box box)
{
    return box.w * answer->zoom_x >= MIN_VISIBLE_SIDE ||
           box.h * answer->zoom_y >= MIN_VISIBLE_SIDE || answer->zoom_y >= ENLARGED;
}

static inline bool labels_include(const Labels *labels, const char *name)
{
    for (int i = 0; i < labels->count; i++) {
        if (labels->names[i] == name)
            return true;
    }
    return false;
}
