#include "daemon/ingest/colour_range.h"

#include <gst/video/video.h>
#include <stdbool.h>

static const char FIELD[] = "colorimetry";

/* Reads the colorimetry of a caps event. False for any other event, or if it has none. */
static bool read_colorimetry(GstPadProbeInfo *info, GstVideoColorimetry *colorimetry)
{
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS)
        return false;
    GstCaps *caps;
    gst_event_parse_caps(event, &caps);
    const char *text = gst_structure_get_string(gst_caps_get_structure(caps, 0), FIELD);
    return text && gst_video_colorimetry_from_string(colorimetry, text);
}

/* Replaces a caps event by one with this colorimetry, or with none for NULL. */
static void write_colorimetry(GstPadProbeInfo *info, const char *text)
{
    g_autoptr(GstEvent) event = GST_PAD_PROBE_INFO_EVENT(info);
    GstCaps *old;
    gst_event_parse_caps(event, &old);
    g_autoptr(GstCaps) caps = gst_caps_copy(old);
    if (text)
        gst_caps_set_simple(caps, FIELD, G_TYPE_STRING, text, NULL);
    else
        gst_structure_remove_field(gst_caps_get_structure(caps, 0), FIELD);
    GST_PAD_PROBE_INFO_DATA(info) = gst_event_new_caps(caps);
}

static GstPadProbeReturn forget_limited_range(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                              void *data G_GNUC_UNUSED)
{
    GstVideoColorimetry colorimetry;
    if (read_colorimetry(info, &colorimetry) && colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255)
        write_colorimetry(info, NULL);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn fill_in_matrix(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                        void *data G_GNUC_UNUSED)
{
    GstVideoColorimetry colorimetry;
    if (read_colorimetry(info, &colorimetry) &&
        colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
        colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
        g_autofree char *text = gst_video_colorimetry_to_string(&colorimetry);
        write_colorimetry(info, text);
    }
    return GST_PAD_PROBE_OK;
}

static void watch_events(GstElement *element, GstPadProbeCallback callback)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, callback, NULL, NULL);
}

void colour_range_trust_bitstream(GstElement *decoder)
{
    watch_events(decoder, forget_limited_range);
}

void colour_range_supply_matrix(GstElement *converter)
{
    watch_events(converter, fill_in_matrix);
}
