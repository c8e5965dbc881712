#include "media/video/decimate.h"

#include "media/video/quirks/pad_probe.h"

enum {
    SECOND = 1000000000,
    ASSUMED_DURATION = SECOND / 25,
    MAX_JITTER = SECOND / 2,
    EARLY_TOLERANCE = SECOND / 1000, /* forgiven, because containers round stamps to milliseconds */
};

/* Keeps the period within int64_t. */
static const double SLOWEST_FPS = 1e-6;

StreamClock stream_clock_start(double fps)
{
    StreamClock clock = {0};
    if (fps > 0)
        clock.period = (int64_t)(SECOND / (fps > SLOWEST_FPS ? fps : SLOWEST_FPS));
    return clock;
}

/* Time would run fast if it counted the span of each backward step twice, so the steps that follow
 * are shortened until the lead is gone. */
static int64_t step_to(StreamClock *clock, int64_t stamp, int64_t duration)
{
    if (clock->seen == 0)
        return 0;
    int64_t usual = duration > 0 ? duration : ASSUMED_DURATION, step = stamp - clock->stamp;
    if (clock->stamp == STREAM_CLOCK_UNKNOWN || stamp == STREAM_CLOCK_UNKNOWN || step < -MAX_JITTER)
        return usual;
    if (step <= 0) {
        clock->lead = MIN(clock->lead + usual - step, MAX_JITTER);
        return usual;
    }
    int64_t correction = MIN(clock->lead, step / 2);
    clock->lead -= correction;
    return step - correction;
}

bool stream_clock_admit(StreamClock *clock, int64_t stamp, int64_t duration)
{
    clock->time += step_to(clock, stamp, duration);
    clock->stamp = stamp;
    clock->seen++;
    if (clock->time + EARLY_TOLERANCE < clock->next_due)
        return false;

    /* A fixed grid gives the exact rate. After a gap it moves up, or a burst would follow. */
    int64_t on_grid = clock->next_due + clock->period;
    clock->next_due = on_grid > clock->time ? on_grid : clock->time + clock->period / 2;
    return true;
}

/* A FrameMeta is its buffer's qdata. A GstMeta would need a writable buffer, and so a copy. */
static GQuark meta_quark(void)
{
    return g_quark_from_static_string("egret-frame-meta");
}

static int64_t known_time(GstClockTime time)
{
    return GST_CLOCK_TIME_IS_VALID(time) ? (int64_t)time : STREAM_CLOCK_UNKNOWN;
}

/* Counts a frame, and says whether it is due. */
static bool admit(Decimator *decimator, GstBuffer *buffer)
{
    return stream_clock_admit(&decimator->clock, known_time(GST_BUFFER_PTS(buffer)),
                              known_time(GST_BUFFER_DURATION(buffer)));
}

/* No JPEG depends on another, and the decoder gives each out before it takes the next. The one
 * after a damaged frame takes its place. */
static GstPadProbeReturn on_jpeg(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    decimator->awaits_decoded |= admit(decimator, GST_PAD_PROBE_INFO_BUFFER(info));
    if (decimator->awaits_decoded)
        return GST_PAD_PROBE_OK;
    atomic_store(&decimator->last_decoded, g_get_monotonic_time());
    return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    atomic_store(&decimator->last_decoded, g_get_monotonic_time());
    decimator->awaits_decoded = false;
    bool due = decimator->thinned_early || admit(decimator, GST_PAD_PROBE_INFO_BUFFER(info));
    return due ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

/* On the same thread as on_decoded, and before its next call. */
static GstPadProbeReturn on_converted(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    FrameMeta meta = {decimator->clock.seen, decimator->clock.time, ++decimator->due_count,
                      cpu_meter_read(&decimator->meter)};
    gst_mini_object_set_qdata(GST_PAD_PROBE_INFO_DATA(info), meta_quark(),
                              g_memdup2(&meta, sizeof meta), g_free);
    return GST_PAD_PROBE_OK;
}

void decimator_install(Decimator *decimator, GstElement *converter, GstElement *sink)
{
    pad_probe_add(converter, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, decimator);
    pad_probe_add(sink, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_converted, decimator);
}

void decimator_install_before_decoder(Decimator *decimator, GstElement *decoder)
{
    decimator->thinned_early = true;
    pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_jpeg, decimator);
}

const FrameMeta *frame_meta_of(GstBuffer *buffer)
{
    return gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), meta_quark());
}
