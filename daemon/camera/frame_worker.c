#include "daemon/camera/frame_worker.h"

#include "base/thread.h"

_Static_assert((RESULT_RING_SLOTS & (RESULT_RING_SLOTS - 1)) == 0,
               "slots must stay put when counts wrap");

unsigned result_ring_backlog(ResultRing *result_ring)
{
    return atomic_load(&result_ring->written) - atomic_load(&result_ring->read);
}

FrameResult *result_ring_reserve(ResultRing *result_ring)
{
    if (result_ring_backlog(result_ring) == RESULT_RING_SLOTS)
        return NULL;
    return &result_ring->slots[atomic_load(&result_ring->written) % RESULT_RING_SLOTS];
}

void result_ring_send(ResultRing *result_ring)
{
    atomic_fetch_add(&result_ring->written, 1);
}

const FrameResult *result_ring_peek(ResultRing *result_ring)
{
    unsigned read = atomic_load(&result_ring->read);
    if (read == atomic_load(&result_ring->written))
        return NULL;
    return &result_ring->slots[read % RESULT_RING_SLOTS];
}

void result_ring_release(ResultRing *result_ring)
{
    atomic_fetch_add(&result_ring->read, 1);
}

/* Results that may wait with their frames. Later ones go without, or the decoder's pool would grow.
 */
enum { STILLS_WAITING = 4 };

static void analyse(FrameWorker *frame_worker, Scanner *scanner, const FrameRef *still,
                    FrameResult *result)
{
    FrameAnalysis analysis;
    result->analysed =
        pipeline_process(frame_worker->pipeline, scanner, &still->frame, still->seconds,
                         atomic_load(&frame_worker->learning), &analysis, &result->error);
    result->failed = !result->analysed;
    if (result->failed)
        return;
    result->stamp.model_version = analysis.model_version;
    result->count = analysis.count;
    for (int i = 0; i < analysis.count; i++)
        result->detections[i] = analysis.detections[i];
    if (analysis.eventful)
        recent_frames_mark(frame_worker->recent_frames);
    atomic_fetch_add(&frame_worker->frames, 1);
}

void frame_worker_take_frame(void *data, Scanner *scanner, FrameRef *still)
{
    FrameWorker *frame_worker = data;
    double start = thread_cpu_seconds();
    FrameResult unread;
    FrameResult *slot = result_ring_reserve(&frame_worker->result_ring);
    FrameResult *result = slot ? slot : &unread;
    memset(result, 0, offsetof(FrameResult, detections));
    result->stamp = frame_worker->blank;
    result->stamp.frame = still->number;
    result->stamp.time = g_get_real_time();
    result->stamp.seconds = still->seconds;
    result->monotonic_time = g_get_monotonic_time();
    result->width = still->frame.y.width;
    result->height = still->frame.y.height;

    if (atomic_load(&frame_worker->detecting))
        analyse(frame_worker, scanner, still, result);
    result->cpu_seconds = thread_cpu_seconds() - start;
    result->latency = (double)(g_get_monotonic_time() - still->offered_at) / G_TIME_SPAN_SECOND;
    if (slot) {
        if (!result->failed && result_ring_backlog(&frame_worker->result_ring) < STILLS_WAITING)
            result->still = frame_ref_keep(still);
        result_ring_send(&frame_worker->result_ring);
    }
    uv_async_send(frame_worker->wake);
}

void frame_worker_discard_results(FrameWorker *frame_worker)
{
    for (const FrameResult *unread; (unread = result_ring_peek(&frame_worker->result_ring));) {
        frame_ref_release(unread->still);
        result_ring_release(&frame_worker->result_ring);
    }
}
