#include "daemon/onvif/streams.h"

#include <string.h>

#include "base/url.h"
#include "daemon/onvif/soap.h"

#define DEVICE_SERVICE "http://www.onvif.org/ver10/device/wsdl"
#define MEDIA_SERVICE "http://www.onvif.org/ver10/media/wsdl"
#define MEDIA2_SERVICE "http://www.onvif.org/ver20/media/wsdl"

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

/* ---- The two versions of the media service ---- */

static const xmlNode *media_in_capabilities(const xmlDoc *answer)
{
    return xml_find(answer, "Media");
}

static const xmlNode *media2_in_services(const xmlDoc *answer)
{
    for (const xmlNode *service = xml_find(answer, "Service"); service;
         service = xml_next(service)) {
        g_autofree char *name = xml_text(service, "Namespace");
        if (g_str_equal(name, MEDIA2_SERVICE))
            return service;
    }
    return NULL;
}

typedef struct {
    const char *name; /* its namespace */

    /* The device's call that tells where it is, and the element of the answer that has its XAddr.
     */
    const char *lookup, *lookup_arguments;
    const xmlNode *(*find)(const xmlDoc *answer);

    const char *profiles_arguments;
    const char *encoder;   /* the element of a profile */
    const char *transport; /* GetStreamUri's first argument */
} MediaService;

/* In the order of asking. Only Media2 can describe H.265, and older cameras have only Media. */
static const MediaService MEDIA_SERVICES[] = {
    {
        .name = MEDIA2_SERVICE,
        .lookup = "GetServices",
        .lookup_arguments = "<IncludeCapability>false</IncludeCapability>",
        .find = media2_in_services,
        .profiles_arguments = "<Type>All</Type>",
        .encoder = "VideoEncoder",
        .transport = "<Protocol>RTSP</Protocol>",
    },
    {
        .name = MEDIA_SERVICE,
        .lookup = "GetCapabilities",
        .lookup_arguments = "<Category>Media</Category>",
        .find = media_in_capabilities,
        .profiles_arguments = "",
        .encoder = "VideoEncoderConfiguration",
        .transport = "<StreamSetup><tt:Stream>RTP-Unicast</tt:Stream>"
                     "<tt:Transport><tt:Protocol>RTSP</tt:Protocol></tt:Transport></StreamSetup>",
    },
};

/* ---- Asking one of them ---- */

/* The path that the device names, and its port only if it knows itself by the host it was asked at.
 */
static char *media_url(SoapClient *client, const MediaService *service, const char *device_url,
                       const char *host, Error *error)
{
    g_autoptr(xmlDoc) answer = soap_call(client, device_url, DEVICE_SERVICE, service->lookup,
                                         service->lookup_arguments, error);
    if (!answer)
        return NULL;
    g_autofree char *given = xml_text(service->find(answer), "XAddr");
    g_autoptr(GUri) media = g_uri_parse(given, G_URI_FLAGS_ENCODED, NULL);
    if (!media || *g_uri_get_path(media) != '/') {
        error_set(error,
                  "the device has no ONVIF Media service; type its stream's address instead");
        return NULL;
    }
    if (g_strcmp0(g_uri_get_host(media), host) == 0 &&
        g_strv_contains(HTTP_SCHEMES, g_uri_get_scheme(media)))
        return g_steal_pointer(&given);
    return g_uri_resolve_relative(device_url, g_uri_get_path(media), G_URI_FLAGS_ENCODED, NULL);
}

static char *stream_url(SoapClient *client, const MediaService *service, const char *media,
                        const xmlNode *profile, const char *host, Error *error)
{
    xmlChar *token = xmlGetProp(profile, (const xmlChar *)"token");
    g_autofree char *escaped = g_markup_escape_text(token ? (const char *)token : "", -1);
    xmlFree(token);
    g_autofree char *arguments =
        g_strdup_printf("%s<ProfileToken>%s</ProfileToken>", service->transport, escaped);
    g_autoptr(xmlDoc) answer =
        soap_call(client, media, service->name, "GetStreamUri", arguments, error);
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

static json_t *streams_of(SoapClient *client, const MediaService *service, const char *device_url,
                          Error *error)
{
    g_autoptr(GUri) device = g_uri_parse(device_url, G_URI_FLAGS_ENCODED, NULL);
    const char *host = g_uri_get_host(device);
    g_autofree char *media = media_url(client, service, device_url, host, error);
    if (!media)
        return NULL;
    g_autoptr(xmlDoc) profiles =
        soap_call(client, media, service->name, "GetProfiles", service->profiles_arguments, error);
    if (!profiles)
        return NULL;

    json_auto_t *streams = json_array();
    error_set(error, "the camera names no video stream");
    for (const xmlNode *profile = xml_find(profiles, "Profiles");
         profile && !atomic_load(client->cancel); profile = xml_next(profile)) {
        const xmlNode *encoder = xml_find(profile, service->encoder);
        g_autofree char *url =
            encoder ? stream_url(client, service, media, profile, host, error) : NULL;
        if (url)
            json_array_append_new(streams, stream_to_json(profile, encoder, url));
    }
    return json_array_size(streams) > 0 ? g_steal_pointer(&streams) : NULL;
}

json_t *onvif_streams(const char *device_url, const char *user, const char *password,
                      const atomic_bool *cancel, Error *error)
{
    SoapClient client = {user, password, .cancel = cancel,
                         .deadline =
                             g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND};
    client.clock_offset = clock_offset(client, device_url);

    /* A refused login is not tried again, since cameras lock a user out after a few. */
    json_t *streams = NULL;
    for (size_t i = 0; !streams && !client.is_shut_out && i < G_N_ELEMENTS(MEDIA_SERVICES); i++)
        streams = streams_of(&client, &MEDIA_SERVICES[i], device_url, error);
    return streams;
}
