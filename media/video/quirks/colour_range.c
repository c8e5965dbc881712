#include "media/video/quirks/colour_range.h"

#include <gst/video/video.h>
#include <stdbool.h>

#include "media/image/planes.h"
#include "media/video/quirks/pad_probe.h"

static const char FIELD[] = "colorimetry";

/* Reads the colorimetry of a caps event. False for any other event, or if it has none. */
static bool read_colorimetry(GstPadProbeInfo *info, GstVideoColorimetry *colorimetry)
{
    GstCaps *caps = probe_caps(info);
    if (!caps)
        return false;
    const char *text = gst_structure_get_string(gst_caps_get_structure(caps, 0), FIELD);
    return text && gst_video_colorimetry_from_string(colorimetry, text);
}

/* Replaces a caps event by one with this colorimetry, or with none for NULL. */
static void write_colorimetry(GstPadProbeInfo *info, const char *text)
{
    g_autoptr(GstCaps) caps = gst_caps_copy(probe_caps(info));
    if (text)
        gst_caps_set_simple(caps, FIELD, G_TYPE_STRING, text, NULL);
    else
        gst_structure_remove_field(gst_caps_get_structure(caps, 0), FIELD);
    gst_event_unref(GST_PAD_PROBE_INFO_EVENT(info));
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

/* Colorimetry without a matrix is thrown away whole, range included. */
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

/* From grey the converter makes limited range, and at some sizes does so without changing a level.
 * So the sink insists on the range that came in. */
static GstPadProbeReturn pin_range_of_grey(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info,
                                           void *sink)
{
    GstCaps *caps = probe_caps(info);
    GstVideoInfo video;
    if (!caps || !gst_video_info_from_caps(&video, caps))
        return GST_PAD_PROBE_OK;
    g_autoptr(GstCaps) wanted = gst_caps_from_string(PLANES_CAPS);
    if (GST_VIDEO_INFO_IS_GRAY(&video)) {
        g_autofree char *text = gst_video_colorimetry_to_string(&video.colorimetry);
        gst_caps_set_simple(wanted, FIELD, G_TYPE_STRING, text, NULL);
    }
    gst_app_sink_set_caps(sink, wanted);
    return GST_PAD_PROBE_OK;
}

void colour_range_trust_bitstream(GstElement *decoder)
{
    pad_probe_add(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, forget_limited_range, NULL);
}

void colour_range_preserve(GstElement *converter, GstAppSink *sink)
{
    pad_probe_add(converter, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, fill_in_matrix, NULL);
    pad_probe_add(converter, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, pin_range_of_grey, sink);
}
