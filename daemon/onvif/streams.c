#include "daemon/onvif/streams.h"

#include <string.h>

#include "base/url.h"
#include "daemon/onvif/soap.h"

#define DEVICE_SERVICE "http://www.onvif.org/ver10/device/wsdl"
#define MEDIA_SERVICE "http://www.onvif.org/ver10/media/wsdl"

enum { PATIENCE_SECONDS = 30 };

char *onvif_device_url(const char *address, Error *error)
{
    g_autofree char *url = g_strconcat(address_is_url(address) ? "" : "http://", address, NULL);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_strv_contains(HTTP_SCHEMES, g_uri_get_scheme(uri)) || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) || g_uri_get_userinfo(uri)) {
        error_set(error, "address: expected a host such as 192.168.1.20:8000, or an http:// URL "
                         "with no login");
        return NULL;
    }
    const char *path = g_uri_get_path(uri);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                      g_uri_get_port(uri), strlen(path) > 1 ? path : "/onvif/device_service",
                      g_uri_get_query(uri), NULL);
}

static int number_in(const xmlNode *within, const char *name)
{
    g_autofree char *text = xml_text(within, name);
    return (int)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT);
}

/* A device refuses a login whose time is far from its own, which is often wrong. It tells its time
 * to anyone. 0 if it does not. */
static int64_t clock_offset(SoapClient client, const char *url)
{
    client.user = NULL;
    g_autoptr(xmlDoc) answer =
        soap_call(&client, url, DEVICE_SERVICE, "GetSystemDateAndTime", "", &(Error){""});
    const xmlNode *utc = xml_find(answer, "UTCDateTime");
    g_autoptr(GDateTime) time = g_date_time_new_utc(
        number_in(utc, "Year"), number_in(utc, "Month"), number_in(utc, "Day"),
        number_in(utc, "Hour"), number_in(utc, "Minute"), number_in(utc, "Second"));
    return time ? g_date_time_to_unix(time) * G_USEC_PER_SEC - g_get_real_time() : 0;
}

/* The path that the device names, and its port only if it knows itself by the host it was asked at.
 */
static char *media_url(const SoapClient *client, const char *device_url, GUri *device, Error *error)
{
    g_autoptr(xmlDoc) answer = soap_call(client, device_url, DEVICE_SERVICE, "GetCapabilities",
                                         "<Category>Media</Category>", error);
    if (!answer)
        return NULL;
    g_autofree char *given = xml_text(xml_find(answer, "Media"), "XAddr");
    g_autoptr(GUri) media = g_uri_parse(given, G_URI_FLAGS_ENCODED, NULL);
    if (!media || *g_uri_get_path(media) != '/') {
        error_set(error,
                  "the device has no ONVIF Media service; type its stream's address instead");
        return NULL;
    }
    if (g_strcmp0(g_uri_get_host(media), g_uri_get_host(device)) == 0 &&
        g_strv_contains(HTTP_SCHEMES, g_uri_get_scheme(media)))
        return g_steal_pointer(&given);
    return g_uri_resolve_relative(device_url, g_uri_get_path(media), G_URI_FLAGS_ENCODED, NULL);
}

static char *stream_url(const SoapClient *client, const char *media, const xmlNode *profile,
                        const char *host, Error *error)
{
    xmlChar *token = xmlGetProp(profile, (const xmlChar *)"token");
    g_autofree char *arguments = g_markup_printf_escaped(
        "<StreamSetup><tt:Stream>RTP-Unicast</tt:Stream>"
        "<tt:Transport><tt:Protocol>RTSP</tt:Protocol></tt:Transport></StreamSetup>"
        "<ProfileToken>%s</ProfileToken>",
        token ? (const char *)token : "");
    xmlFree(token);
    g_autoptr(xmlDoc) answer =
        soap_call(client, media, MEDIA_SERVICE, "GetStreamUri", arguments, error);
    g_autofree char *given = xml_text(answer, "Uri");
    return url_at_host(given, (const char *const[]){"rtsp", "rtsps", NULL}, host);
}

static json_t *stream_to_json(const xmlNode *profile, const xmlNode *encoder, const char *url)
{
    g_autofree char *name = xml_text(profile, "Name");
    g_autofree char *encoding = xml_text(encoder, "Encoding");
    return json_pack("{ss ss ss si si}", "name", name, "source", url, "encoding", encoding, "width",
                     number_in(encoder, "Width"), "height", number_in(encoder, "Height"));
}

json_t *onvif_streams(const char *device_url, const char *user, const char *password,
                      const atomic_bool *cancel, Error *error)
{
    SoapClient client = {user, password, .cancel = cancel,
                         .deadline =
                             g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND};
    client.clock_offset = clock_offset(client, device_url);
    g_autoptr(GUri) device = g_uri_parse(device_url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *media = media_url(&client, device_url, device, error);
    g_autoptr(xmlDoc) profiles =
        media ? soap_call(&client, media, MEDIA_SERVICE, "GetProfiles", "", error) : NULL;
    if (!profiles)
        return NULL;

    json_auto_t *streams = json_array();
    error_set(error, "the camera names no video stream");
    for (const xmlNode *profile = xml_find(profiles, "Profiles"); profile && !atomic_load(cancel);
         profile = xml_next(profile)) {
        const xmlNode *encoder = xml_find(profile, "VideoEncoderConfiguration");
        g_autofree char *url =
            encoder ? stream_url(&client, media, profile, g_uri_get_host(device), error) : NULL;
        if (url)
            json_array_append_new(streams, stream_to_json(profile, encoder, url));
    }
    return json_array_size(streams) > 0 ? g_steal_pointer(&streams) : NULL;
}
