/* Keeps one camera's frames flowing into a lane: connects, reconnects with back-off, and loops a
 * file. It has a thread of its own, because GStreamer can block for as long as the network does.
 *
 * Frame numbers and stream time run on across connections. All of these are for the thread of
 * `wake`'s loop, and only capture_free waits. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "daemon/camera/analysis_pool.h"
#include "daemon/camera/recent_frames.h"

typedef struct Capture Capture;

typedef enum {
    CAPTURE_CONNECTING, /* for the first time */
    CAPTURE_ONLINE,
    CAPTURE_OFFLINE, /* and trying again */
    CAPTURE_ENDED,   /* a file that does not loop */
} CaptureState;

typedef struct {
    CaptureState state;
    Error error; /* why it is offline or ended early; otherwise empty */
    int64_t dropped;
    double cpu_seconds; /* of its own thread and the decoding one */
    bool finished;      /* the lane is closed, and capture_free will not wait */
} CaptureStatus;

/* Borrows the settings and the recent frames, which is offered every frame, and takes the lane over
 * even on failure. It first connects after `delay` microseconds. Sends `wake` when the state
 * changes and when it has finished. */
Capture *capture_start(const CameraConfig *config, FrameQueue *queue, RecentFrames *recent_frames,
                       int64_t delay, uv_async_t *wake, Error *error);

/* Asks the feed to finish. */
void capture_stop(Capture *capture);

/* Stops it and waits. Accepts NULL. */
void capture_free(Capture *capture);

/* A feed whose frames have stopped is offline, even if its thread is too stuck to say so. */
CaptureStatus capture_status(Capture *capture);

/* The word that the API uses. */
const char *capture_state_name(CaptureState state);
