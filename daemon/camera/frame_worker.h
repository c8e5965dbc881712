/* The part of a camera that runs on the analysis threads: it takes a frame through the pipeline,
 * and sends the result to the loop. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "daemon/camera/recent_frames.h"
#include "daemon/events/frame_result.h"
#include "detector/scanner.h"
#include "pipeline/pipeline.h"

/* Three seconds at the default rate. */
enum { RESULT_RING_SLOTS = 32 };

/* Carries results to the loop. It has one writer and one reader, and neither ever waits. All zeros
 * is empty. */
typedef struct {
    /* The reader enters a slot only once `written` has passed it, and the writer only once `read`
     * has, so the two are never in the same one. */
    atomic_uint written, read;
    _Atomic int64_t refused; /* results that found it full */
    FrameResult slots[RESULT_RING_SLOTS];
} ResultRing;

/* The slot to fill and then send; NULL, and counted as refused, if all are unread. */
FrameResult *result_ring_reserve(ResultRing *results);
void result_ring_send(ResultRing *results);

/* The oldest result, to read and then release; NULL if there is none. */
const FrameResult *result_ring_peek(ResultRing *results);
void result_ring_release(ResultRing *results);

typedef struct {
    /* Set before the first frame, and borrowed. */
    Pipeline *pipeline;
    RecentFrames *recent_frames;
    FrameStamp blank; /* with the camera's name, interned so that results may outlive it */
    uv_async_t *wake;
    const atomic_bool *polled; /* while it is set, results with no detections wait for a timer */

    atomic_bool learning, detecting; /* the loop sets them while frames are being analysed */
    _Atomic int64_t queries_spared;  /* these two are of the last analysis, for the status */
    _Atomic float agreement;
    ResultRing results;
} FrameWorker;

/* A FrameHandler, whose data is the FrameWorker. If the loop is so far behind that the result ring
 * is full, the frame is still analysed and learned from, and its report is dropped. */
bool frame_worker_take_frame(void *data, Scanner *scanner, FrameRef *frame_ref);

/* Once its frame queue has closed. */
void frame_worker_discard_results(FrameWorker *worker);
