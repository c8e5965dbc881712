#include "media/video/errors.h"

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

enum { UNAUTHORIZED = 401, FORBIDDEN = 403, SERVER_ERRORS = 500 };

/* Never keeps the debug text, which quotes the whole URL. */
static void note_fault(Diagnosis *diagnosis, GstMessage *message)
{
    gst_message_parse_error(message, &diagnosis->fault, NULL);
    const GstStructure *details = NULL;
    gst_message_parse_error_details(message, &details);
    if (details && !gst_structure_get_uint(details, "rtsp-status-code", &diagnosis->status))
        gst_structure_get_uint(details, "http-status-code", &diagnosis->status);
}

/* A request that a package would answer displaces one that none would, such as for sound. */
static void note_missing(Diagnosis *diagnosis, GstMessage *message)
{
    g_free(diagnosis->missing);
    diagnosis->missing = gst_missing_plugin_message_get_description(message);
    diagnosis->package = package_for(message);
}

/* The HTTP client tells of its headers even if it never connected. */
static bool has_status(GstMessage *headers)
{
    unsigned status = 0;
    gst_structure_get_uint(gst_message_get_structure(headers), "http-status-code", &status);
    return status != 0;
}

void diagnosis_listen(Diagnosis *diagnosis, GstBus *bus)
{
    GstMessage *message;
    while ((message = gst_bus_pop(bus))) {
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && !diagnosis->fault)
            note_fault(diagnosis, message);
        else if (gst_is_missing_plugin_message(message) && !diagnosis->package)
            note_missing(diagnosis, message);
        else if (gst_message_has_name(message, "http-headers"))
            diagnosis->answered |= has_status(message);
        gst_message_unref(message);
    }
}

static bool is_remote(const Address *address)
{
    return address->kind == ADDRESS_RTSP || address->kind == ADDRESS_HTTP;
}

static bool explain_status(unsigned status, const Address *address, Error *error)
{
    if (status == UNAUTHORIZED && !address->user)
        return error_set(error, "the camera wants a login; give its user and password");
    if (status == UNAUTHORIZED || status == FORBIDDEN)
        return error_set(error, "the login was refused; check the user and password");
    if (status < SERVER_ERRORS)
        return error_set(error, "the camera has no such stream (status %u); check the URL's path",
                         status);
    return error_set(error, "the camera is busy or faulty (status %u)", status);
}

/* The clients' own words for this do not say what failed. */
static bool explain_no_connection(const Address *address, Error *error)
{
    bool secure =
        g_str_has_prefix(address->name, "rtsps") || g_str_has_prefix(address->name, "https");
    return error_set(error,
                     "cannot connect; check the address and port, and that the camera is on%s",
                     secure ? " and has a certificate that this machine trusts" : "");
}

static bool quote_fault(const GError *fault, const Address *address, Error *error)
{
    g_autoptr(GString) text = g_string_new(fault->message);
    g_string_replace(text, address->uri, address->name, 0);
    return error_set(error, "%s", g_strdelimit(text->str, "\r\n", ' '));
}

static bool explain_false_start(const Diagnosis *diagnosis, const Address *address, Error *error)
{
    const GError *fault = diagnosis->fault;
    if (diagnosis->package)
        return error_set(error, "GStreamer lacks its %s; install %s", diagnosis->missing,
                         diagnosis->package);
    if (diagnosis->status)
        return explain_status(diagnosis->status, address, error);
    if (is_remote(address) && !diagnosis->answered)
        return explain_no_connection(address, error);
    if (diagnosis->lacks_video)
        return error_set(error, "the stream has no video; check the URL's path");
    if (fault && (fault->domain == GST_RESOURCE_ERROR ||
                  g_error_matches(fault, GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED)))
        return quote_fault(fault, address, error);
    if (address->kind == ADDRESS_HTTP && fault)
        return error_set(error, "the answer is not video; check the URL's path");
    if (diagnosis->missing)
        return error_set(error, "not a video, or one that needs a %s, which GStreamer lacks",
                         diagnosis->missing);
    if (address->kind == ADDRESS_FILE)
        return error_set(error, "not a video, or a damaged one");
    return fault ? quote_fault(fault, address, error)
                 : error_set(error, "the stream ended before its first frame");
}

void diagnosis_explain(const Diagnosis *diagnosis, const Address *address, Error *error)
{
    if (diagnosis->playing)
        quote_fault(diagnosis->fault, address, error);
    else
        explain_false_start(diagnosis, address, error);
}

void diagnosis_explain_silence(const Diagnosis *diagnosis, const Address *address, int seconds,
                               Error *error)
{
    if (is_remote(address) && !diagnosis->answered && !diagnosis->playing)
        error_set(error, "no answer for %d seconds; check the address and port", seconds);
    else
        error_set(error, "no picture for %d seconds", seconds);
}

void diagnosis_clear(Diagnosis *diagnosis)
{
    g_clear_error(&diagnosis->fault);
    g_clear_pointer(&diagnosis->missing, g_free);
}
