/* Draws boxes on a copy of a frame, in memory that GStreamer can encode. */
#pragma once

#include <gst/video/video.h>

#include "base/box.h"
#include "base/frame.h"

typedef struct {
    Box box;       /* may reach past the frame */
    int colour;    /* any number from 0, such as a track's; neighbouring numbers differ plainly */
    int thickness; /* pixels */
} Outline;

/* Returns a new reference. Later outlines cover earlier ones. GStreamer must have been started. */
GstSample *draw_outlines(const Frame *frame, const Outline *outlines, int count);

/* The same as JPEG, as frame_to_jpeg gives it. NULL on failure. */
GBytes *draw_to_jpeg(const Frame *frame, const Outline *outlines, int count);
