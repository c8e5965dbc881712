/* A decoded sample's planes as an upright Frame. */
#pragma once

#include <gst/video/video.h>

#include "base/error.h"
#include "base/frame.h"

/* The formats that planes_map reads, as caps. */
#define PLANES_CAPS "video/x-raw,format={I420,Y42B}"

/* `frame` is valid until `mapping` is unmapped. It views the sample's own pixels, unless they have
 * to be turned. */
bool planes_map(GstSample *sample, GstVideoOrientationMethod rotation, GstVideoFrame *mapping,
                Frame *frame, Error *error);
