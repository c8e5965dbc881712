/* Halves frames as the detector's pyramid does, and blows them up again so that the pyramid's own
 * halving gives the small frame back. */
#pragma once

#include "detector/buffer.h"
#include "detector/frame.h"

/* A side after that many halvings, rounded down to an even number of pixels. */
int rescale_side(int pixels, int halvings);

/* `reduced` has the sides that rescale_side gives, and views `memory`, or with no halvings the
 * frame itself. False when out of memory. */
bool rescale_down(const Frame *frame, int halvings, Buffer *memory, Frame *reduced);

/* Repeats pixels to fill a frame of this even size. Returns the memory that `frame` views, to
 * g_free; NULL when out of memory. */
void *rescale_up(const Frame *reduced, int halvings, int width, int height, Frame *frame);
