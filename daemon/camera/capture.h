/* Keeps one camera's frames flowing into a frame queue: connects, reconnects with back-off, and
 * loops a file. It has a thread of its own, because a source can block for as long as the network
 * does.
 *
 * Frame numbers and stream time run on across connections. All of these are for the thread of
 * `wake`'s loop, and only capture_free waits. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "daemon/camera/analysis_pool.h"
#include "daemon/camera/recent_frames.h"
#include "proto/json.h"

typedef struct Capture Capture;

typedef struct {
    CameraState state;
    Error error; /* why it is offline or ended early; otherwise empty */
    int64_t dropped;
    double cpu_seconds; /* of its own thread and the decoding one */
    bool may_resume;    /* it went offline so lately that the tracker still knows who was in view */
    bool finished;      /* the frame queue is closed, and capture_free will not wait */
} CaptureStatus;

/* Raises the process's limit on open files as far as it may, and fails if that is too few for so
 * many cameras. GLib aborts when it runs out. For any thread. */
bool capture_reserve_files(int cameras, Error *error);

/* Borrows the settings, and the recent frames and the ring, which get the video. Takes the frame
 * queue over even on failure. It first connects after `delay` microseconds. Sends `wake` when the
 * state changes and when it has finished. */
Capture *capture_start(const CameraConfig *config, FrameQueue *queue, RecentFrames *recent_frames,
                       PacketRing *ring, int64_t delay, uv_async_t *wake, Error *error);

/* Asks its thread to finish. */
void capture_stop(Capture *capture);

/* Stops it and waits. Accepts NULL. */
void capture_free(Capture *capture);

/* A camera whose frames have stopped is offline, even if its thread is too stuck to say so. */
CaptureStatus capture_status(Capture *capture);

/* Those with which it opens its source. They borrow the strings. */
SourceSettings capture_source_settings(const CameraConfig *config, const atomic_bool *cancel);
