/* Frames as JPEG. Any thread may call these, and each gives NULL on failure. */
#pragma once

#include <glib.h>

#include "base/box.h"
#include "base/frame.h"

/* For people to look at: in JPEG's full range, halved `halvings` times, less an odd row or column.
 */
GBytes *frame_to_jpeg(const Frame *frame, int halvings);

/* The same of a square around the box, from 160 to 480 pixels a side if the frame allows. */
GBytes *frame_to_thumbnail(const Frame *frame, Box box);
