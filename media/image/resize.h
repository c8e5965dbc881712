/* Halves frames as the detector's pyramid does, and enlarges them again so that the pyramid's own
 * halving gives the small frame back. */
#pragma once

#include "base/buffer.h"
#include "base/frame.h"

/* A side after that many halvings, rounded down to an even number of pixels. */
int resize_side(int pixels, int halvings);

/* `reduced` has the sides that resize_side gives, and views `memory`, or with no halvings the
 * frame itself. False when out of memory. */
bool resize_down(const Frame *frame, int halvings, Buffer *memory, Frame *reduced);

/* Repeats pixels to fill a frame of this even size. Returns the memory that `frame` views, to
 * g_free; NULL when out of memory. */
void *resize_up(const Frame *reduced, int halvings, int width, int height, Frame *frame);
