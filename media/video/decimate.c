#include "media/video/decimate.h"

#include "media/video/quirks/probe.h"

enum {
    SECOND = 1000000000,
    ASSUMED_DURATION = SECOND / 25,
    WIDEST_WOBBLE = SECOND / 2,
    EARLINESS = SECOND / 1000, /* forgiven, because containers round stamps to milliseconds */
};

/* Keeps the period within int64_t. */
static const double SLOWEST_FPS = 1e-6;

StreamClock stream_clock_start(double fps)
{
    StreamClock stream_clock = {0};
    if (fps > 0)
        stream_clock.period = (int64_t)(SECOND / (fps > SLOWEST_FPS ? fps : SLOWEST_FPS));
    return stream_clock;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Time would run fast if it went twice over the stretch of each wobble, so the steps that follow
 * are shortened until the lead is gone. */
static int64_t step_to(StreamClock *stream_clock, int64_t stamp, int64_t duration)
{
    if (stream_clock->seen == 0)
        return 0;
    int64_t usual = duration > 0 ? duration : ASSUMED_DURATION, step = stamp - stream_clock->stamp;
    if (stream_clock->stamp == STREAM_CLOCK_UNKNOWN || stamp == STREAM_CLOCK_UNKNOWN ||
        step < -WIDEST_WOBBLE)
        return usual;
    if (step <= 0) {
        if (stream_clock->wobbly)
            stream_clock->lead = least(stream_clock->lead + usual - step, WIDEST_WOBBLE);
        return usual;
    }
    int64_t repaid = least(stream_clock->lead, step / 2);
    stream_clock->lead -= repaid;
    return step - repaid;
}

bool stream_clock_admit(StreamClock *stream_clock, int64_t stamp, int64_t duration)
{
    stream_clock->time += step_to(stream_clock, stamp, duration);
    stream_clock->stamp = stamp;
    stream_clock->seen++;
    if (stream_clock->time + EARLINESS < stream_clock->next_due)
        return false;

    /* A fixed grid gives the exact rate. After a gap it moves up, or a burst would follow. */
    int64_t on_grid = stream_clock->next_due + stream_clock->period;
    stream_clock->next_due =
        on_grid > stream_clock->time ? on_grid : stream_clock->time + stream_clock->period / 2;
    return true;
}

/* A ticket is its buffer's qdata. Metadata would need a writable buffer, and so a copy. */
static GQuark ticket_quark(void)
{
    return g_quark_from_static_string("egret-ticket");
}

static int64_t known_time(GstClockTime time)
{
    return GST_CLOCK_TIME_IS_VALID(time) ? (int64_t)time : STREAM_CLOCK_UNKNOWN;
}

/* Counts a frame, and says whether it is due. */
static bool admit(Decimator *decimator, GstBuffer *buffer)
{
    int64_t stamp = atomic_load(&decimator->by_arrival) ? g_get_monotonic_time() * GST_USECOND
                                                        : known_time(GST_BUFFER_PTS(buffer));
    return stream_clock_admit(&decimator->stream_clock, stamp,
                              known_time(GST_BUFFER_DURATION(buffer)));
}

/* Containers, RTP and devices give a picture a buffer, and a rate. A bare file comes in chunks. */
static bool gives_whole_pictures(Decimator *decimator, GstPad *pad)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    return atomic_load(&decimator->by_arrival) ||
           (caps && gst_structure_has_field(gst_caps_get_structure(caps, 0), "framerate"));
}

/* No JPEG depends on another, and the decoder gives each out before it takes the next. The one
 * after a damaged picture takes its place. */
static GstPadProbeReturn on_jpeg(GstPad *pad, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    decimator->thinned_early = gives_whole_pictures(decimator, pad);
    if (!decimator->thinned_early)
        return GST_PAD_PROBE_OK;
    decimator->owed |= admit(decimator, GST_PAD_PROBE_INFO_BUFFER(info));
    if (decimator->owed)
        return GST_PAD_PROBE_OK;
    atomic_store(&decimator->last_decoded, g_get_monotonic_time());
    return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    atomic_store(&decimator->last_decoded, g_get_monotonic_time());
    decimator->owed = false;
    bool due = decimator->thinned_early || admit(decimator, GST_PAD_PROBE_INFO_BUFFER(info));
    return due ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
        GstTagList *tags;
        gst_event_parse_tag(event, &tags);
        gst_video_orientation_from_tag(tags, &decimator->turn); /* if there is such a tag */
    }
    return GST_PAD_PROBE_OK;
}

/* On the same thread as on_decoded, and before its next call. */
static GstPadProbeReturn on_converted(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Decimator *decimator = data;
    FrameMeta ticket = {decimator->stream_clock.seen, decimator->stream_clock.time,
                        ++decimator->tickets, cpu_meter_read(&decimator->meter), decimator->turn};
    gst_mini_object_set_qdata(GST_PAD_PROBE_INFO_DATA(info), ticket_quark(),
                              g_memdup2(&ticket, sizeof ticket), g_free);
    return GST_PAD_PROBE_OK;
}

void decimator_install(Decimator *decimator, GstElement *converter, GstElement *sink)
{
    probe_add(converter, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, decimator);
    probe_add(converter, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, decimator);
    probe_add(sink, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_converted, decimator);
}

void decimator_spare_decoder(Decimator *decimator, GstElement *decoder)
{
    probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_jpeg, decimator);
}

const FrameMeta *frame_meta_of(GstBuffer *buffer)
{
    return gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), ticket_quark());
}
