#include "media/video/quirks/rtspsrc.h"

#include <stdbool.h>

#include "media/video/quirks/probe.h"

enum { LATENCY_MS = 200 }; /* the default of 2 s would delay every alert */

static const char WRAPPED_EOS[] = "egret-end";

static gboolean is_video_track(GstElement *client G_GNUC_UNUSED, guint index G_GNUC_UNUSED,
                               GstCaps *caps, void *data)
{
    RtspProgress *progress = data;
    const char *media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
    bool video = !g_strcmp0(media, "video");
    if (video)
        atomic_store(&progress->has_video, true);
    atomic_store(&progress->described, true);
    return video;
}

void rtspsrc_prepare(GstElement *client, RtspProgress *progress)
{
    /* Over UDP a busy machine loses packets, and frames smear until the next key frame. */
    gst_util_set_object_arg(G_OBJECT(client), "protocols", "tcp");
    g_object_set(client, "latency", LATENCY_MS, NULL);
    g_signal_connect(client, "select-stream", G_CALLBACK(is_video_track), progress);
}

/* In GStreamer 1.22 a jitter buffer that is stopped while it holds the end of its stream can hang
 * for good, and the camera would never come back. Yet the decoder needs that end to give up its
 * last frames. So it goes through as a custom event. */
static GstPadProbeReturn wrap_eos(GstPad *pad, GstPadProbeInfo *info, void *data)
{
    RtspProgress *progress = data;
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) != GST_EVENT_EOS)
        return GST_PAD_PROBE_OK;
    atomic_store(&progress->hung_up_at, g_get_monotonic_time());
    gst_pad_send_event(pad, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                                 gst_structure_new_empty(WRAPPED_EOS)));
    return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn unwrap_eos(GstPad *pad, GstPadProbeInfo *info, void *data G_GNUC_UNUSED)
{
    if (!gst_event_has_name(GST_PAD_PROBE_INFO_EVENT(info), WRAPPED_EOS))
        return GST_PAD_PROBE_OK;
    g_autoptr(GstPad) next = gst_pad_get_peer(pad);
    if (next)
        gst_pad_send_event(next, gst_event_new_eos());
    return GST_PAD_PROBE_DROP;
}

/* Told how long a recording is, a jitter buffer ends the stream itself, by the clock. That cuts a
 * late stream short, and can hang it as above. It learns the length in two ways. */
static GstCaps *without_length(GstCaps *caps)
{
    caps = gst_caps_make_writable(caps);
    gst_structure_remove_field(gst_caps_get_structure(caps, 0), "npt-stop");
    return caps;
}

static GstPadProbeReturn hide_length_in_event(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                              void *data G_GNUC_UNUSED)
{
    GstCaps *caps = probe_caps(info);
    if (caps) {
        g_autoptr(GstCaps) endless = without_length(gst_caps_ref(caps));
        gst_event_unref(GST_PAD_PROBE_INFO_EVENT(info));
        GST_PAD_PROBE_INFO_DATA(info) = gst_event_new_caps(endless);
    }
    return GST_PAD_PROBE_OK;
}

/* The last handler's answer counts, and it can get the client's only by asking again. */
static GstCaps *hide_length_in_answer(GstElement *jitter_buffer, guint payload, void *data)
{
    GstCaps *caps = NULL;
    g_signal_handlers_block_by_func(jitter_buffer, hide_length_in_answer, data);
    g_signal_emit_by_name(jitter_buffer, "request-pt-map", payload, &caps);
    g_signal_handlers_unblock_by_func(jitter_buffer, hide_length_in_answer, data);
    return caps ? without_length(caps) : NULL;
}

void rtspsrc_prepare_buffer(GstElement *jitter_buffer, RtspProgress *progress)
{
    g_signal_connect_after(jitter_buffer, "request-pt-map", G_CALLBACK(hide_length_in_answer),
                           NULL);
    probe_add(jitter_buffer, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hide_length_in_event,
              NULL);
    probe_add(jitter_buffer, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, wrap_eos, progress);
    probe_add(jitter_buffer, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, unwrap_eos, NULL);
}
