/* The part of a camera that runs on the hot threads: it takes a frame through the pipeline, and
 * sends the result to the loop. */
#pragma once

#include <uv.h>

#include "daemon/camera/outbox.h"
#include "daemon/camera/pipeline.h"
#include "daemon/camera/reel.h"

typedef struct {
    /* Set before the first frame, and borrowed. */
    Pipeline *pipeline;
    Reel *reel;
    FrameStamp blank; /* with the camera and label, interned so that results may outlive it */
    uv_async_t *wake;

    atomic_bool learning, detecting; /* the loop sets them while frames are being analysed */
    _Atomic int64_t frames;          /* counted here, since a full outbox loses results */
    Outbox outbox;
} Analyst;

/* The LaneWork of an Analyst. If the loop is so far behind that the outbox is full, the frame is
 * still analysed and learned from, and only its report is lost. */
void analyst_take_frame(void *data, Scanner *scanner, Still *still);

/* Once its lane has closed. */
void analyst_discard_results(Analyst *analyst);
