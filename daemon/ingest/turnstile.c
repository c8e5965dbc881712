#include "daemon/ingest/turnstile.h"

#include "daemon/ingest/probe.h"

/* A ticket is its buffer's qdata. Metadata would need a writable buffer, and so a copy. */
static GQuark ticket_quark(void)
{
    return g_quark_from_static_string("egret-ticket");
}

static int64_t known_time(GstClockTime time)
{
    return GST_CLOCK_TIME_IS_VALID(time) ? (int64_t)time : CADENCE_UNKNOWN;
}

/* Counts a frame, and says whether it is due. */
static bool admit(Turnstile *turnstile, GstBuffer *buffer)
{
    int64_t stamp = atomic_load(&turnstile->by_arrival) ? g_get_monotonic_time() * GST_USECOND
                                                        : known_time(GST_BUFFER_PTS(buffer));
    return cadence_admit(&turnstile->cadence, stamp, known_time(GST_BUFFER_DURATION(buffer)));
}

/* Containers, RTP and devices give a picture a buffer, and a rate. A bare file comes in chunks. */
static bool gives_whole_pictures(Turnstile *turnstile, GstPad *pad)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    return atomic_load(&turnstile->by_arrival) ||
           (caps && gst_structure_has_field(gst_caps_get_structure(caps, 0), "framerate"));
}

/* No JPEG depends on another, and the decoder gives each out before it takes the next. The one
 * after a damaged picture takes its place. */
static GstPadProbeReturn on_jpeg(GstPad *pad, GstPadProbeInfo *info, void *data)
{
    Turnstile *turnstile = data;
    turnstile->thinned_early = gives_whole_pictures(turnstile, pad);
    if (!turnstile->thinned_early)
        return GST_PAD_PROBE_OK;
    turnstile->owed |= admit(turnstile, GST_PAD_PROBE_INFO_BUFFER(info));
    if (turnstile->owed)
        return GST_PAD_PROBE_OK;
    atomic_store(&turnstile->last_decoded, g_get_monotonic_time());
    return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_decoded(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Turnstile *turnstile = data;
    atomic_store(&turnstile->last_decoded, g_get_monotonic_time());
    turnstile->owed = false;
    bool due = turnstile->thinned_early || admit(turnstile, GST_PAD_PROBE_INFO_BUFFER(info));
    return due ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn on_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Turnstile *turnstile = data;
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
        GstTagList *tags;
        gst_event_parse_tag(event, &tags);
        gst_video_orientation_from_tag(tags, &turnstile->turn); /* if there is such a tag */
    }
    return GST_PAD_PROBE_OK;
}

/* On the same thread as on_decoded, and before its next call. */
static GstPadProbeReturn on_converted(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *data)
{
    Turnstile *turnstile = data;
    Ticket ticket = {turnstile->cadence.seen, turnstile->cadence.time, ++turnstile->tickets,
                     cpu_meter_read(&turnstile->meter), turnstile->turn};
    gst_mini_object_set_qdata(GST_PAD_PROBE_INFO_DATA(info), ticket_quark(),
                              g_memdup2(&ticket, sizeof ticket), g_free);
    return GST_PAD_PROBE_OK;
}

void turnstile_install(Turnstile *turnstile, GstElement *converter, GstElement *sink)
{
    probe_add(converter, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, turnstile);
    probe_add(converter, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_decoded, turnstile);
    probe_add(sink, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_converted, turnstile);
}

void turnstile_spare_decoder(Turnstile *turnstile, GstElement *decoder)
{
    probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, on_jpeg, turnstile);
}

const Ticket *ticket_of(GstBuffer *buffer)
{
    return gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), ticket_quark());
}
