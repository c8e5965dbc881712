/* Sets up GStreamer's libav video decoders to cost little. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

/* Call it before the decoder has data. One that need only keep up with `real_time` gets no more
 * threads than that takes. One that is `live` withholds damaged pictures. */
void libav_decoder_prepare(GstElement *decoder, bool real_time, bool live);
