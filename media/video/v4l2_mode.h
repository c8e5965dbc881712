/* Chooses a V4L2 camera's mode. Left alone, GStreamer takes the largest raw one, however slow. */
#pragma once

#include <gst/gst.h>

#include "base/error.h"

/* One of the modes, as fixed caps; NULL if none can be decoded. It reaches `fps` if any does, and
 * is the nearest to 1280x720 of those. JPEG goes before raw video, which fills a USB bus, and
 * H.264 after both. `fps` is 0 for a camera's usual rate. */
GstCaps *v4l2_mode_choose(GstCaps *modes, double fps);

/* The elements that give its decoded frames, as gst_parse_launch reads them. The first is a
 * v4l2src with no device yet. Free it with g_free. */
char *v4l2_mode_describe(const char *path, double fps, bool hardware, Error *error);
