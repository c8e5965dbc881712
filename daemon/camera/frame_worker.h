/* The part of a camera that runs on the hot threads: it takes a frame through the pipeline, and
 * sends the result to the loop. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "base/box.h"
#include "base/error.h"
#include "daemon/camera/recent_frames.h"
#include "detector/scanner.h"
#include "media/video/source.h"
#include "pipeline/pipeline.h"
#include "proto/json.h"

/* Carries one camera's results from the hot threads to the loop: a ring for one writer and one
 * reader, in which neither ever waits. All zeros is an empty result ring. */

/* Three seconds at the default rate. */
enum { RESULT_RING_SLOTS = 32 };

typedef struct {
    FrameStamp stamp;
    int64_t monotonic_time; /* of the stamp, in microseconds */
    FrameRef *still;        /* the frame itself, which the reader releases; may be NULL */
    int width, height;
    double latency, cpu_seconds; /* seconds from the frame's offer to this, and of analysis */
    bool analysed, failed;       /* neither while detection is off */
    int count;
    union {
        Detection detections[MAX_DETECTIONS]; /* most confident first */
        Error error;                          /* if it failed */
    };
} FrameResult;

typedef struct {
    /* The reader enters a slot only once `written` has passed it, and the writer only once `read`
     * has, so the two are never in the same one. */
    atomic_uint written, read;
    FrameResult slots[RESULT_RING_SLOTS];
} ResultRing;

/* Results sent and not yet released. */
unsigned result_ring_backlog(ResultRing *result_ring);

/* The slot to fill and then send; NULL if all are unread. */
FrameResult *result_ring_reserve(ResultRing *result_ring);
void result_ring_send(ResultRing *result_ring);

/* The oldest result, to read and then release; NULL if there is none. */
const FrameResult *result_ring_peek(ResultRing *result_ring);
void result_ring_release(ResultRing *result_ring);

typedef struct {
    /* Set before the first frame, and borrowed. */
    Pipeline *pipeline;
    RecentFrames *recent_frames;
    FrameStamp blank; /* with the camera and label, interned so that results may outlive it */
    uv_async_t *wake;

    atomic_bool learning, detecting; /* the loop sets them while frames are being analysed */
    _Atomic int64_t frames;          /* counted here, since a full result ring loses results */
    ResultRing result_ring;
} FrameWorker;

/* The FrameHandler of an Frame worker. If the loop is so far behind that the result ring is full,
 * the frame is still analysed and learned from, and only its report is lost. */
void frame_worker_take_frame(void *data, Scanner *scanner, FrameRef *still);

/* Once its lane has closed. */
void frame_worker_discard_results(FrameWorker *frame_worker);
