/* Sets up GStreamer's libav video decoders to cost little.
 *
 * H.264 and H.265 decoders hand on their frames without a copy, which at 1080p would move 3.1 MB
 * for every frame decoded, analysed or not. A decoder keeps a frame mapped for writing for as long
 * as later ones refer to it. Its base class makes each buffer writable before pushing it, and
 * GStreamer can only do that to a mapped buffer by copying every pixel. So the decoder gets a pool
 * whose buffers copy as a read-only view of themselves, and stay out of the pool until the view is
 * gone. What follows the decoder must read strides from GstVideoMeta.
 *
 * It still copies its first few frames, which it decodes before it asks for a pool, and all of a
 * stream whose width is not that of its coded blocks. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

/* Call it before the decoder has data. One with `few_threads` gets no more than it
 * takes to keep up with a camera. One that is `live` withholds damaged frames. */
void avdec_prepare(GstElement *decoder, bool few_threads, bool live);
