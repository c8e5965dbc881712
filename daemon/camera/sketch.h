/* A copy of a frame to draw on, in memory that GStreamer can encode. */
#pragma once

#include <gst/video/video.h>

#include "detector/box.h"
#include "detector/frame.h"

typedef struct {
    Box box;       /* may reach past the frame */
    int colour;    /* any number from 0, such as a track's; neighbouring numbers differ plainly */
    int thickness; /* pixels */
} Outline;

/* Returns a new reference. Later outlines cover earlier ones. GStreamer must have been started. */
GstSample *sketch_new(const Frame *frame, const Outline *outlines, int count);

/* The same as JPEG, as photo_take gives it. NULL on failure. */
GBytes *sketch_photo(const Frame *frame, const Outline *outlines, int count);
