/* Withholds the grey frames that an H.265 decoder gives after a frame was lost.
 *
 * libav puts a flat mid-grey frame in the place of a missing one, paints the changes that follow
 * onto that, and marks none of it as damaged. Nor need the network show a loss, since cameras drop
 * frames before they send them. So the frames themselves are looked at. */
#pragma once

#include <gst/gst.h>

/* Call it before the decoder has data. */
void h265_grey_attach(GstElement *decoder);
