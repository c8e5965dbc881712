/* Finds the motion that is worth a query: where the picture has changed, no track explains it, and
 * the teacher has not just found nothing. It works on blocks of the background's cells. */
#pragma once

#include "detector/background.h"

enum { MOTION_COLUMNS = 48, MOTION_ROWS = 48 };

typedef struct {
    double changed_at, ignored_until; /* stream time */
    uint8_t misses;                   /* answers in a row that found nothing here */
    bool unexplained;                 /* in the present frame */
    int changed_cells;
} MotionBlock;

/* Starts zeroed. */
typedef struct {
    int columns, rows;
    int side;                 /* of a block, in cells */
    float cell;               /* pixels */
    double seconds, moved_at; /* stream time: now, and of the last change */
    MotionBlock blocks[MOTION_ROWS * MOTION_COLUMNS];
} MotionMap;

/* Connected blocks of unexplained motion. */
typedef struct {
    Box box;
    float area; /* that has changed, in pixels */
    int misses; /* the least of its blocks' */
} MotionBlob;

/* Begins a frame, with which the fast and the slow background have been compared. */
void motion_map_update(MotionMap *map, const Background *recent, const Background *usual,
                       double seconds);

/* A track explains the motion in its box, and for a moment in the trail that it leaves. */
void motion_map_explain(MotionMap *map, Box box);

/* Lists the blobs of at least `min_area` that are not ignored, and returns their number. */
int motion_map_blobs(MotionMap *map, float min_area, MotionBlob *blobs, int capacity);

/* The teacher has looked at this region. What goes on moving there with no track is ignored for
 * longer after each answer, up to a limit that still finds a newcomer in time. */
void motion_map_answered(MotionMap *map, Box region);

/* Whether a good part of the box has changed in the last seconds. */
bool motion_map_is_moving(const MotionMap *map, Box box);
