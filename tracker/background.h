/* What a fixed camera sees when nobody is there: a running median of the brightness of each cell.
 * It allocates only when the picture grows, and serves one thread at a time. */
#pragma once

#include "detector/box.h"
#include "detector/buffer.h"
#include "detector/frame.h"

/* Starts zeroed. */
typedef struct {
    int width, height;       /* cells */
    float cell;              /* pixels */
    double started, updated; /* stream time */
    float changed;           /* the share of the last picture that differed */
    Buffer levels;
    Buffer marks; /* for each cell of the last picture: whether it differed, and is held */
} Background;

void background_clear(Background *background);

/* Begins a frame, given its brightness with a pixel for each cell of this size. A picture of
 * another size starts the background afresh. False when out of memory. */
bool background_compare(Background *background, const Plane *brightness, float cell,
                        double seconds);

/* The share of the middle of a box that differs from the background. */
float background_change(const Background *background, Box box);

/* Whether the background has had time to form, and most of the picture still agrees with it. It
 * does not while the camera moves, or just after the light has changed. */
bool background_is_steady(const Background *background, double seconds);

/* Keeps this frame's box out of the background, so that someone who stands still stays apart. */
void background_hold(Background *background, Box box);

/* Ends the frame. */
void background_learn(Background *background, const Plane *brightness, double seconds);
