/* The channels of only as much of a frame as a follower needs around one pose, so that following
 * costs the same in a frame of any size. */
#pragma once

#include "tracker/neighbourhood.h"

/* Pixels, each way. */
enum { CLOSEUP_MIN_FRAME = 8 };

typedef struct {
    Scanned part; /* in its own coordinates */
    float x, y;   /* of its top left corner in the frame */
} Closeup;

/* Loads the pyramid for the neighbourhood of this pose, which may lie outside the frame, and for a
 * window anywhere in it. False when out of memory. */
bool closeup_load(Closeup *closeup, Pyramid *pyramid, const Frame *frame, const Window *window,
                  Pose pose);
