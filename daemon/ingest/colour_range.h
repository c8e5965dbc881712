/* Keeps GStreamer from losing the fact that a stream is full range, which would shift every grey
 * level that the detector sees. Both functions mend the caps that pass through an element's input
 * for as long as the element lives. */
#pragma once

#include <gst/gst.h>

/* The MP4 demuxer calls full-range video limited, and a libav decoder believes it over the
 * bitstream. This makes the decoder read the bitstream. */
void colour_range_trust_bitstream(GstElement *decoder);

/* Colorimetry without a matrix is thrown away whole, range included. This fills in BT.601. */
void colour_range_supply_matrix(GstElement *converter);
