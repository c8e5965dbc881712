/* Keeps GStreamer from losing the fact that a stream is full range, which would shift every grey
 * level that the detector sees. Both functions mend the caps that pass through an element's input
 * for as long as the element lives. */
#pragma once

#include <gst/app/gstappsink.h>

/* The MP4 demuxer calls full-range video limited, and a libav decoder believes it over the
 * bitstream. This makes the decoder read the bitstream. */
void colour_range_trust_bitstream(GstElement *decoder);

/* Has the converter give its sink the range that it was given, and say so. */
void colour_range_preserve(GstElement *converter, GstAppSink *sink);
