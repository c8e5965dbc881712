#include "daemon/ingest/libav_decoder.h"

#include "daemon/ingest/colour_range.h"
#include "daemon/ingest/lending_pool.h"

/* A thread keeps up with a little over 1080p. Each further one costs wake-ups, tables and pictures,
 * and the default is one a core for every camera. */
enum { PIXELS_PER_THREAD = 2048 * 1536 };

/* The decoder reads the property when its caps arrive, just after this. */
static GstPadProbeReturn fit_threads(GstPad *pad, GstPadProbeInfo *info, void *data G_GNUC_UNUSED)
{
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS)
        return GST_PAD_PROBE_OK;
    GstCaps *caps;
    gst_event_parse_caps(event, &caps);
    int width = 0, height = 0;
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
    int64_t threads = 1 + ((int64_t)width * height - 1) / PIXELS_PER_THREAD;
    g_object_set(GST_PAD_PARENT(pad), "max-threads", (int)MIN(threads, g_get_num_processors()),
                 NULL);
    return GST_PAD_PROBE_OK;
}

/* Some other codecs paint each picture over the last. */
static bool leaves_pictures_alone(GstElement *decoder)
{
    const char *name = GST_OBJECT_NAME(gst_element_get_factory(decoder));
    return g_str_equal(name, "avdec_h264") || g_str_equal(name, "avdec_h265");
}

void libav_decoder_prepare(GstElement *decoder, bool real_time, bool live)
{
    g_object_set(decoder, "output-corrupt", !live, NULL);
    colour_range_trust_bitstream(decoder);

    if (leaves_pictures_alone(decoder))
        lending_pool_attach(decoder);
    else /* it then copies into a pool, rather than into new memory for each picture */
        g_object_set(decoder, "direct-rendering", FALSE, NULL);

    /* Only codecs that can use threads have the property. */
    if (real_time && g_object_class_find_property(G_OBJECT_GET_CLASS(decoder), "max-threads")) {
        g_autoptr(GstPad) pad = gst_element_get_static_pad(decoder, "sink");
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, fit_threads, NULL, NULL);
    }
}
