/* What a follower keeps of the frames it has seen, and the lessons that it draws from them. Older
 * views of the object are taught beside the newest, so one bad frame cannot lead it astray. */
#pragma once

#include "tracker/follow/classifier.h"

#include <math.h>

/* Points in the unit square, of which any number in a row cover it evenly: multiples of the
 * inverse powers of the plastic number. */

typedef struct {
    float u, v; /* from 0 up to, but not including, 1 */
} SpreadPoint;

static inline SpreadPoint spread_point(unsigned index)
{
    return (SpreadPoint){fmodf(0.5F + 0.7548777F * (float)(index % 4096), 1),
                         fmodf(0.5F + 0.5698403F * (float)(index % 4096), 1)};
}

enum { TEMPLATES_PAGES = 8 };

typedef struct {
    SearchRegion newest;
    SearchRegion missized[2];            /* the newest, through too small and too large a window */
    SearchRegion pages[TEMPLATES_PAGES]; /* the first view, and then a ring of later ones */
    int64_t views;                       /* since it was emptied, which setting this to 0 does */
} Templates;

/* As search_region_init. */
bool templates_init(Templates *templates, const Window *window);
void templates_clear(Templates *templates);

void templates_add(Templates *templates, PyramidView frame, Pose pose);

/* A few lessons for an update, from an templates that is not empty. Returns their number. */
int templates_lessons(Templates *templates, Random *random, TrainingPatch lessons[MAX_LESSONS]);

/* Starts again with this view, and gives enough lessons to train on it alone. */
int templates_first_lessons(Templates *templates, PyramidView frame, Pose pose, Random *random,
                            TrainingPatch lessons[MAX_LESSONS]);
