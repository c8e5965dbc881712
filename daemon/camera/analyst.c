#include "daemon/camera/analyst.h"

#include "daemon/thread.h"

/* Results that may wait with their frames. Later ones go without, or the decoder's pool would grow.
 */
enum { STILLS_WAITING = 4 };

static void analyse(Analyst *analyst, Scanner *scanner, const Still *still, FrameResult *result)
{
    Findings findings;
    result->analysed = pipeline_process(analyst->pipeline, scanner, &still->frame, still->seconds,
                                        atomic_load(&analyst->learning), &findings, &result->error);
    result->failed = !result->analysed;
    if (result->failed)
        return;
    result->stamp.model_version = findings.model_version;
    result->count = findings.count;
    for (int i = 0; i < findings.count; i++)
        result->detections[i] = findings.detections[i];
    if (findings.eventful)
        reel_mark(analyst->reel);
    atomic_fetch_add(&analyst->frames, 1);
}

void analyst_take_frame(void *data, Scanner *scanner, Still *still)
{
    Analyst *analyst = data;
    double start = thread_cpu_seconds();
    FrameResult unread;
    FrameResult *slot = outbox_reserve(&analyst->outbox);
    FrameResult *result = slot ? slot : &unread;
    memset(result, 0, offsetof(FrameResult, detections));
    result->stamp = analyst->blank;
    result->stamp.frame = still->number;
    result->stamp.time = g_get_real_time();
    result->stamp.seconds = still->seconds;
    result->monotonic_time = g_get_monotonic_time();
    result->width = still->frame.y.width;
    result->height = still->frame.y.height;

    if (atomic_load(&analyst->detecting))
        analyse(analyst, scanner, still, result);
    result->cpu_seconds = thread_cpu_seconds() - start;
    result->latency = (double)(g_get_monotonic_time() - still->offered_at) / G_TIME_SPAN_SECOND;
    if (slot) {
        if (!result->failed && outbox_backlog(&analyst->outbox) < STILLS_WAITING)
            result->still = still_keep(still);
        outbox_send(&analyst->outbox);
    }
    uv_async_send(analyst->wake);
}

void analyst_discard_results(Analyst *analyst)
{
    for (const FrameResult *unread; (unread = outbox_peek(&analyst->outbox));) {
        still_release(unread->still);
        outbox_release(&analyst->outbox);
    }
}
