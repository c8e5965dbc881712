/* Pad probes, which watch and change what passes through GStreamer's elements. */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

/* Watches the pad called "sink" or "src" for as long as the element lives. */
static inline void pad_probe_add(GstElement *element, const char *pad_name, GstPadProbeType type,
                                 GstPadProbeCallback callback, void *data)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
    gst_pad_add_probe(pad, type, callback, data, NULL);
}

/* Has the state of an element's probes freed with the element. One to an element. */
static inline void probe_own(GstElement *element, void *state, GDestroyNotify destroy)
{
    g_object_set_data_full(G_OBJECT(element), "egret-probe-state", state, destroy);
}

/* What a probed event announces, borrowed; NULL unless it is a caps event. */
static inline GstCaps *probe_caps(GstPadProbeInfo *info)
{
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    GstCaps *caps = NULL;
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
        gst_event_parse_caps(event, &caps);
    return caps;
}

/* Adds a new pool of that type to a probed allocation query, and returns it, borrowed; NULL for any
 * other query. */
static inline void *probe_offer_pool(GstPadProbeInfo *info, GType type)
{
    GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return NULL;
    GstCaps *caps;
    GstVideoInfo video;
    gst_query_parse_allocation(query, &caps, NULL);
    if (!caps || !gst_video_info_from_caps(&video, caps))
        return NULL;

    GstBufferPool *pool = gst_object_ref_sink(g_object_new(type, NULL));
    gst_query_add_allocation_pool(query, pool, (guint)video.size, 0, 0);
    gst_object_unref(pool);
    return pool;
}
