#include "daemon/ingest/libav_decoder.h"

#include "daemon/ingest/colour_range.h"
#include "daemon/ingest/grey_guard.h"
#include "daemon/ingest/lending_pool.h"
#include "daemon/ingest/probe.h"

/* A thread keeps up with a little over 1080p. Each further one costs wake-ups, tables and pictures,
 * and the default is one a core for every camera. */
enum { PIXELS_PER_THREAD = 2048 * 1536 };

/* The decoder reads the property when its caps arrive, just after this. */
static GstPadProbeReturn fit_threads(GstPad *pad, GstPadProbeInfo *info, void *data G_GNUC_UNUSED)
{
    GstCaps *caps = probe_caps(info);
    if (!caps)
        return GST_PAD_PROBE_OK;
    int width = 0, height = 0;
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
    int64_t threads = 1 + ((int64_t)width * height - 1) / PIXELS_PER_THREAD;
    g_object_set(GST_PAD_PARENT(pad), "max-threads", (int)MIN(threads, g_get_num_processors()),
                 NULL);
    return GST_PAD_PROBE_OK;
}

/* GStreamer 1.22 has no format for what the H.265 decoder makes of this, and crashes. */
static GstPadProbeReturn refuse_deep_grey(GstPad *pad, GstPadProbeInfo *info,
                                          void *data G_GNUC_UNUSED)
{
    GstCaps *caps = probe_caps(info);
    if (!caps)
        return GST_PAD_PROBE_OK;
    const GstStructure *stream = gst_caps_get_structure(caps, 0);
    unsigned depth = 0;
    gst_structure_get_uint(stream, "bit-depth-luma", &depth);
    if (depth <= 8 || g_strcmp0(gst_structure_get_string(stream, "chroma-format"), "4:0:0") != 0)
        return GST_PAD_PROBE_OK;
    gst_element_message_full(GST_PAD_PARENT(pad), GST_MESSAGE_ERROR, GST_STREAM_ERROR,
                             GST_STREAM_ERROR_NOT_IMPLEMENTED,
                             g_strdup("grey H.265 of over 8 bits cannot be decoded"), NULL,
                             __FILE__, __func__, __LINE__);
    return GST_PAD_PROBE_DROP;
}

static bool is_named(GstElement *decoder, const char *name)
{
    return g_str_equal(GST_OBJECT_NAME(gst_element_get_factory(decoder)), name);
}

void libav_decoder_prepare(GstElement *decoder, bool few_threads, bool live)
{
    bool h265 = is_named(decoder, "avdec_h265");
    g_object_set(decoder, "output-corrupt", !live, NULL);
    colour_range_trust_bitstream(decoder);
    if (h265)
        probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, refuse_deep_grey, NULL);
    if (h265 && live)
        grey_guard_attach(decoder);

    /* Some other codecs paint each picture over the last. */
    if (h265 || is_named(decoder, "avdec_h264"))
        lending_pool_attach(decoder);
    else /* it then copies into a pool, rather than into new memory for each picture */
        g_object_set(decoder, "direct-rendering", FALSE, NULL);

    /* Only codecs that can use threads have the property. */
    if (few_threads && g_object_class_find_property(G_OBJECT_GET_CLASS(decoder), "max-threads"))
        probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, fit_threads, NULL);
}
