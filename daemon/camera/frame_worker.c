#include "daemon/camera/frame_worker.h"

#include "base/thread.h"

/* Results that may wait with their frames. Later ones go without, or the decoder's pool would grow.
 */
enum { MAX_WAITING_FRAMES = 4 };

/* Microseconds. Frames that merely arrive together wait less. */
enum { HURRYING_WAIT = 40000 };

_Static_assert((RESULT_RING_SLOTS & (RESULT_RING_SLOTS - 1)) == 0,
               "slots must stay put when counts wrap");

/* Results sent and not yet released. */
static unsigned result_ring_backlog(ResultRing *results)
{
    return atomic_load(&results->written) - atomic_load(&results->read);
}

FrameResult *result_ring_reserve(ResultRing *results)
{
    if (result_ring_backlog(results) == RESULT_RING_SLOTS) {
        atomic_fetch_add(&results->refused, 1);
        return NULL;
    }
    return &results->slots[atomic_load(&results->written) % RESULT_RING_SLOTS];
}

void result_ring_send(ResultRing *results)
{
    atomic_fetch_add(&results->written, 1);
}

const FrameResult *result_ring_peek(ResultRing *results)
{
    unsigned read = atomic_load(&results->read);
    if (read == atomic_load(&results->written))
        return NULL;
    return &results->slots[read % RESULT_RING_SLOTS];
}

void result_ring_release(ResultRing *results)
{
    atomic_fetch_add(&results->read, 1);
}

/* Returns whether anything is happening. */
static bool analyse(FrameWorker *worker, Scanner *scanner, const FrameRef *frame_ref,
                    FrameResult *result)
{
    pipeline_hurry(worker->pipeline,
                   result->monotonic_time - frame_ref->offered_at > HURRYING_WAIT);
    FrameAnalysis analysis;
    result->analysed =
        pipeline_process(worker->pipeline, scanner, &frame_ref->frame, frame_ref->seconds,
                         atomic_load(&worker->learning), &analysis, &result->error);
    result->failed = !result->analysed;
    if (result->failed)
        return false;
    result->stamp.model_version = analysis.model_version;
    result->count = analysis.count;
    for (int i = 0; i < analysis.count; i++)
        result->detections[i] = analysis.detections[i];
    if (analysis.eventful)
        recent_frames_mark(worker->recent_frames);
    atomic_store(&worker->queries_spared, analysis.queries_spared);
    atomic_store(&worker->agreement, analysis.agreement);
    return analysis.eventful;
}

bool frame_worker_take_frame(void *data, Scanner *scanner, FrameRef *frame_ref)
{
    FrameWorker *worker = data;
    double start = thread_cpu_seconds();
    FrameResult unread;
    FrameResult *slot = result_ring_reserve(&worker->results);
    FrameResult *result = slot ? slot : &unread;
    memset(result, 0, offsetof(FrameResult, detections));
    result->stamp = worker->blank;
    result->stamp.frame = frame_ref->number;
    result->stamp.time = g_get_real_time();
    result->stamp.seconds = frame_ref->seconds;
    result->monotonic_time = g_get_monotonic_time();
    result->width = frame_ref->frame.y.width;
    result->height = frame_ref->frame.y.height;

    bool eventful = atomic_load(&worker->detecting) && analyse(worker, scanner, frame_ref, result);
    result->cpu_seconds = thread_cpu_seconds() - start;
    result->latency = (double)(g_get_monotonic_time() - frame_ref->offered_at) / G_TIME_SPAN_SECOND;
    bool may_wait = result->count == 0 && atomic_load(worker->polled);
    if (slot) {
        if (!result->failed && result_ring_backlog(&worker->results) < MAX_WAITING_FRAMES)
            result->frame_ref = frame_ref_keep(frame_ref);
        result_ring_send(&worker->results);
    }
    if (!may_wait)
        uv_async_send(worker->wake);
    return eventful;
}

void frame_worker_discard_results(FrameWorker *worker)
{
    for (const FrameResult *unread; (unread = result_ring_peek(&worker->results));) {
        frame_ref_release(unread->frame_ref);
        result_ring_release(&worker->results);
    }
}
