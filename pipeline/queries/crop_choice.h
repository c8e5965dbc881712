/* Chooses the one crop of a frame that is worth the most for its cost. It holds the most urgent
 * target, and as many others as pay for the larger input that they need. */
#pragma once

#include "teacher/network.h"

/* Something to ask about. */
typedef struct {
    Box box;
    float urgency; /* due from 1 */
    int misses;    /* answers in a row without it; each tries another zoom */
    bool newcomer;
} Target;

typedef struct {
    Box region;
    float zoom;
    int size; /* an index into network_sizes */
} CropChoice;

/* The targets are in order, most urgent first, and there is at least one. */
CropChoice crop_choose(const Network *network, const Frame *frame, const Target *targets,
                       int count);

/* The whole picture, in the smallest input that does not shrink it, or else the largest. */
CropChoice crop_choose_whole(const Network *network, const Frame *frame);

/* Fills all of the query but its labels. False when out of memory. */
bool crop_choice_cut(CropChoice choice, const Network *network, const Frame *frame, Query *query);
