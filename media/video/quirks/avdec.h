/* Sets up GStreamer's libav video decoders to cost little. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

/* Lets a libav decoder hand on its pictures without copying them.
 *
 * The decoder keeps a picture mapped for writing for as long as later ones refer to it. Its base
 * class makes each buffer writable before pushing it, and GStreamer can only do that to a mapped
 * buffer by copying every pixel into new memory. A buffer of this pool answers with a read-only
 * view of itself instead, and stays out of the pool until the view is gone.
 *
 * The decoder still copies its first few pictures, which it draws before it asks for a pool, and
 * all of a stream whose width is not that of its coded blocks. */

/* Has the decoder use such a pool for as long as it lives. It must never write to a picture that it
 * has handed on, and what follows it must read strides from GstVideoMeta. */
void zero_copy_attach(GstElement *decoder);

/* Call it before the decoder has data. One with `few_threads` gets no more than it
 * takes to keep up with a camera. One that is `live` withholds damaged pictures. */
void avdec_prepare(GstElement *decoder, bool few_threads, bool live);
