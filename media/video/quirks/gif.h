/* Has GStreamer's GIF decoder hand on every frame.
 *
 * gst-libav marks each frame as not for display until libavcodec asks for a buffer to decode it
 * into. The GIF decoder paints every frame over the last, so with GStreamer 1.26 only the first is
 * shown. The decoder still takes a buffer from its pool to copy the picture to, and the pool that
 * it gets here clears the mark then. */
#pragma once

#include <gst/gst.h>

/* Call it before the decoder has data. */
void gif_show_every_frame(GstElement *decoder);
