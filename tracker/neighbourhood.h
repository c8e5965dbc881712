/* The cells of one frame around a window: the window itself, and every copy of it that is shifted
 * by up to `reach` whole cells. It outlives the frame. */
#pragma once

#include "detector/scanner.h"
#include "learner/hog.h"

/* Cells each way. A row of shifts, and the column after it, fill four vectors of four. */
enum { REACH = 7, SHIFTS = 2 * REACH + 1 };

/* Where a window lies: its centre and the side of a cell, in pixels. */
typedef struct {
    float x, y, cell;
} Pose;

/* Cells from the middle of a neighbourhood. */
typedef struct {
    int x, y;
} Shift;

/* A classifier's score at every shift, by row and column from -REACH. */
typedef struct {
    float at[SHIFTS][SHIFTS];
} ScoreMap;

typedef struct {
    const Window *window;
    int reach;
    Canvas canvas;
    Bins *integral;
    bool integrated;
} Neighbourhood;

/* The window is borrowed. False when out of memory, after which it must still be cleared. */
bool neighbourhood_init(Neighbourhood *near, const Window *window, int reach);
void neighbourhood_clear(Neighbourhood *near);

/* Of the window whose object is as tall as this box, and has the same centre. */
Pose pose_of(const Window *window, Box box);

/* The pose with the nearest size of cell that the frame was loaded for. */
Pose pose_within(Scanned frame, Pose pose);

/* At pose_within the frame, which has some levels loaded. */
void neighbourhood_render(Neighbourhood *near, Scanned frame, Pose pose);

/* The first call after a rendering computes the integral histogram. */
Patch neighbourhood_patch(Neighbourhood *near, Shift shift);

void neighbourhood_cut(const Neighbourhood *near, Shift shift, uint8_t *sample);
