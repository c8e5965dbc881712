#include "daemon/ingest/diagnosis.h"

#include <gst/pbutils/missing-plugins.h>

#include "daemon/ingest/packages.h"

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
