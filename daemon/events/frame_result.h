/* What the analysis of one frame gives to the loop, and through the event bus to its subscribers.
 */
#pragma once

#include "base/box.h"
#include "base/error.h"
#include "detector/scanner.h"
#include "media/video/source.h"
#include "proto/json.h"

typedef struct {
    FrameStamp stamp;
    int64_t monotonic_time; /* of the stamp, in microseconds */
    FrameRef *frame_ref;    /* the frame itself, which the reader releases; may be NULL */
    int width, height;
    double latency, cpu_seconds; /* seconds from the frame's offer to this, and of analysis */
    bool analysed, failed;       /* neither while detection is off */
    int count;
    union {
        Detection detections[MAX_DETECTIONS]; /* most confident first */
        Error error;                          /* if it failed */
    };
} FrameResult;
