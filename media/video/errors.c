#include "media/video/errors.h"

#include <gst/pbutils/missing-plugins.h>
#include <string.h>

static const char BASE[] = "gstreamer1.0-plugins-base", GOOD[] = "gstreamer1.0-plugins-good",
                  BAD[] = "gstreamer1.0-plugins-bad", UGLY[] = "gstreamer1.0-plugins-ugly",
                  LIBAV[] = "gstreamer1.0-libav";

/* Debian splits the plug-ins over five packages, and GStreamer's own message names none of them.
 * A request takes the first row that it matches and whose element is absent. */
static const struct {
    const char *request; /* how the last field of the installer's detail starts */
    const char *element, *package;
} PACKAGES[] = {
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

/* The package that would answer a missing-plugin message. NULL if it is not about video, or if all
 * that is known to help is installed. */
static const char *package_for(GstMessage *missing)
{
    g_autofree char *detail = gst_missing_plugin_message_get_installer_detail(missing);
    const char *bar = detail ? strrchr(detail, '|') : NULL;
    for (size_t i = 0; bar && i < G_N_ELEMENTS(PACKAGES); i++) {
        if (g_str_has_prefix(bar + 1, PACKAGES[i].request) &&
            !gst_registry_check_feature_version(gst_registry_get(), PACKAGES[i].element, 1, 0, 0))
            return PACKAGES[i].package;
    }
    return NULL;
}

enum { UNAUTHORIZED = 401, FORBIDDEN = 403, SERVER_ERRORS = 500 };

/* Never keeps the debug text, which quotes the whole URL. */
static void note_error(StreamState *state, GstMessage *message)
{
    gst_message_parse_error(message, &state->first_error, NULL);
    const GstStructure *details = NULL;
    gst_message_parse_error_details(message, &details);
    if (details && !gst_structure_get_uint(details, "rtsp-status-code", &state->status))
        gst_structure_get_uint(details, "http-status-code", &state->status);
}

/* A request that a package would answer displaces one that none would, such as for sound. */
static void note_missing(StreamState *state, GstMessage *message)
{
    g_free(state->missing);
    state->missing = gst_missing_plugin_message_get_description(message);
    state->package = package_for(message);
}

/* The HTTP client posts its headers even if it never connected. */
static bool has_status(GstMessage *headers)
{
    unsigned status = 0;
    gst_structure_get_uint(gst_message_get_structure(headers), "http-status-code", &status);
    return status != 0;
}

void stream_state_read_bus(StreamState *state, GstBus *bus)
{
    GstMessage *message;
    while ((message = gst_bus_pop(bus))) {
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && !state->first_error)
            note_error(state, message);
        else if (gst_is_missing_plugin_message(message) && !state->package)
            note_missing(state, message);
        else if (gst_message_has_name(message, "http-headers"))
            state->answered |= has_status(message);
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

static bool quote_error(const GError *cause, const Address *address, Error *error)
{
    g_autoptr(GString) text = g_string_new(cause->message);
    g_string_replace(text, address->uri, address->name, 0);
    return error_set(error, "%s", g_strdelimit(text->str, "\r\n", ' '));
}

static bool explain_failed_start(const StreamState *state, const Address *address, Error *error)
{
    const GError *cause = state->first_error;
    if (state->package)
        return error_set(error, "GStreamer lacks its %s; install %s", state->missing,
                         state->package);
    if (state->status)
        return explain_status(state->status, address, error);
    if (is_remote(address) && !state->answered)
        return explain_no_connection(address, error);
    if (state->lacks_video)
        return error_set(error, "the stream has no video; check the URL's path");
    if (cause && (cause->domain == GST_RESOURCE_ERROR ||
                  g_error_matches(cause, GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED)))
        return quote_error(cause, address, error);
    if (address->kind == ADDRESS_HTTP && cause)
        return error_set(error, "the answer is not video; check the URL's path");
    if (state->missing)
        return error_set(error, "not a video, or one that needs a %s, which GStreamer lacks",
                         state->missing);
    if (address->kind == ADDRESS_FILE)
        return error_set(error, "not a video, or a damaged one");
    return cause ? quote_error(cause, address, error)
                 : error_set(error, "the stream ended before its first frame");
}

void stream_state_explain(const StreamState *state, const Address *address, Error *error)
{
    if (state->playing)
        quote_error(state->first_error, address, error);
    else
        explain_failed_start(state, address, error);
}

void stream_state_explain_silence(const StreamState *state, const Address *address, int seconds,
                                  Error *error)
{
    if (is_remote(address) && !state->answered && !state->playing)
        error_set(error, "no answer for %d seconds; check the address and port", seconds);
    else
        error_set(error, "no picture for %d seconds", seconds);
}

void stream_state_clear(StreamState *state)
{
    g_clear_error(&state->first_error);
    g_clear_pointer(&state->missing, g_free);
}
