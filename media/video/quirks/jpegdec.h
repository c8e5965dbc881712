/* Corrects the colours of GStreamer's JPEG decoder.
 *
 * It reduces chroma to 4:2:0 rightly only for the ways of sampling that cameras use; ffmpeg's
 * 4:4:4, for one, comes out scrambled, which spoils the colour channels of any MJPEG file made so.
 * Such frames are decoded again for their chroma. */
#pragma once

#include <gst/gst.h>

/* Call it before the decoder has data. */
void jpegdec_prepare(GstElement *decoder);
