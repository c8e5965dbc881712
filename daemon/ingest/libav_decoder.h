/* Sets up GStreamer's libav video decoders to cost little. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

/* Call it before the decoder has data. One with `few_threads` gets no more than it
 * takes to keep up with a camera. One that is `live` withholds damaged pictures. */
void libav_decoder_prepare(GstElement *decoder, bool few_threads, bool live);
