#include "daemon/ingest/packages.h"

#include <gst/pbutils/missing-plugins.h>
#include <string.h>

static const char BASE[] = "gstreamer1.0-plugins-base", GOOD[] = "gstreamer1.0-plugins-good",
                  BAD[] = "gstreamer1.0-plugins-bad", UGLY[] = "gstreamer1.0-plugins-ugly",
                  LIBAV[] = "gstreamer1.0-libav";

/* A request takes the first row that it matches and whose element is absent. */
static const struct {
    const char *request; /* how the last field of the installer's detail starts */
    const char *element, *package;
} SUPPLIERS[] = {
    {"urisource-rtsp", "rtspsrc", GOOD},
    {"urisource-http", "souphttpsrc", GOOD},
    {"urisource-v4l2", "v4l2src", GOOD},
    {"decoder-application/x-rtp", "rtph264depay", GOOD},
    {"decoder-multipart/", "multipartdemux", GOOD},
    {"decoder-video/quicktime", "qtdemux", GOOD},
    {"decoder-application/x-3gp", "qtdemux", GOOD},
    {"decoder-video/x-matroska", "matroskademux", GOOD},
    {"decoder-video/webm", "matroskademux", GOOD},
    {"decoder-video/x-msvideo", "avidemux", GOOD},
    {"decoder-video/x-flv", "flvdemux", GOOD},
    {"decoder-video/mpegts", "tsdemux", BAD},
    {"decoder-application/x-yuv4mpeg", "y4mdec", BAD},
    {"decoder-video/x-ms-asf", "asfdemux", UGLY},
    {"decoder-video/ogg", "oggdemux", BASE},
    {"decoder-image/jpeg", "jpegdec", GOOD},
    {"decoder-video/x-vp", "vp9dec", GOOD},
    {"decoder-video/x-av1", "av1dec", BAD},
    {"decoder-video/", "avdec_h264", LIBAV},
    {"decoder-video/x-h26", "h264parse", BAD},
    {"decoder-video/mpeg", "mpegvideoparse", BAD},
};

const char *package_for(GstMessage *missing)
{
    g_autofree char *detail = gst_missing_plugin_message_get_installer_detail(missing);
    const char *bar = detail ? strrchr(detail, '|') : NULL;
    for (size_t i = 0; bar && i < G_N_ELEMENTS(SUPPLIERS); i++) {
        if (g_str_has_prefix(bar + 1, SUPPLIERS[i].request) &&
            !gst_registry_check_feature_version(gst_registry_get(), SUPPLIERS[i].element, 1, 0, 0))
            return SUPPLIERS[i].package;
    }
    return NULL;
}
