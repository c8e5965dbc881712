#include "base/url.h"

#include <glib.h>
#include <string.h>
#include <uv.h>

static const char SCHEME_END[] = "://";

bool address_is_url(const char *location)
{
    return strstr(location, SCHEME_END) != NULL;
}

static void from_path(const char *path, Address *address)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    bool device =
        g_str_has_prefix(absolute, "/dev/video") || g_str_has_prefix(absolute, "/dev/v4l/");
    *address = (Address){
        .kind = device ? ADDRESS_DEVICE : ADDRESS_FILE,
        .uri = device ? g_strconcat("v4l2://", absolute, NULL)
                      : g_filename_to_uri(absolute, NULL, NULL),
        .name = g_strdup(path),
    };
}

static bool from_file_url(const char *url, Address *address, Error *error)
{
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    if (!path)
        return error_set(error, "a file URL looks like file:///folder/video.mp4");
    from_path(path, address);
    return true;
}

static bool from_device_url(const char *path, Address *address, Error *error)
{
    if (!g_path_is_absolute(path))
        return error_set(error, "a V4L2 URL looks like v4l2:///dev/video0");
    *address = (Address){
        .kind = ADDRESS_DEVICE,
        .uri = g_strconcat("v4l2://", path, NULL),
        .name = g_strdup(path),
    };
    return true;
}

/* Reads "user" or "user:password" from the text before `end`. */
static bool read_login(const char *login, const char *end, Address *address)
{
    const char *colon = memchr(login, ':', (size_t)(end - login));
    address->user = g_uri_unescape_segment(login, colon ? colon : end, NULL);
    address->password = colon ? g_uri_unescape_segment(colon + 1, end, NULL) : NULL;
    return address->user && (!colon || address->password);
}

/* The login ends at the last @, so that a password may hold one. After an unencoded / ? or # there
 * is no telling a password from a host, and a guess could put the password in the log. */
bool address_parse_network(AddressKind kind, const char *url, Address *address, Error *error)
{
    const char *scheme = g_uri_peek_scheme(url);
    const char *rest = strstr(url, SCHEME_END) + strlen(SCHEME_END);
    const char *path = rest + strcspn(rest, "/?#");
    const char *at = strrchr(rest, '@');
    *address = (Address){.kind = kind};
    if (at && (at > path || !read_login(rest, at, address))) {
        address_clear(address);
        return error_set(error, "the URL's login is ambiguous: percent-encode each @ / ? # %% in a "
                                "password (%%40 %%2F %%3F %%23 %%25), and any @ after the host");
    }

    const char *host = at ? at + 1 : rest;
    address->name = g_strdup_printf("%s://%.*s", scheme, (int)(path - host), host);
    address->uri = g_strconcat(address->name, path, NULL);
    if (host == path || !g_uri_is_valid(address->name, G_URI_FLAGS_NONE, NULL)) {
        address_clear(address);
        return error_set(error, "the URL needs a host and at most a port, as in %s://host:8554/",
                         scheme);
    }
    return true;
}

bool address_parse(const char *location, Address *address, Error *error)
{
    if (!address_is_url(location)) {
        from_path(location, address);
        return true;
    }
    const char *scheme = g_uri_peek_scheme(location);
    const char *rest = strstr(location, SCHEME_END) + strlen(SCHEME_END);
    if (!g_strcmp0(scheme, "file"))
        return from_file_url(location, address, error);
    if (!g_strcmp0(scheme, "v4l2"))
        return from_device_url(rest, address, error);
    if (!g_strcmp0(scheme, "rtsp") || !g_strcmp0(scheme, "rtsps"))
        return address_parse_network(ADDRESS_RTSP, location, address, error);
    if (!g_strcmp0(scheme, "http") || !g_strcmp0(scheme, "https"))
        return address_parse_network(ADDRESS_HTTP, location, address, error);
    if (scheme &&
        g_strv_contains((const char *[]){"rtmp", "srt", "rtp", "tcp", "udp", NULL}, scheme))
        return address_parse_network(ADDRESS_STREAM, location, address, error);
    return error_set(error,
                     "unknown kind of URL; use rtsp, rtsps, http, https, rtmp, srt, rtp, tcp, "
                     "udp, v4l2 or a path");
}

static void replace_if_given(char **text, const char *replacement)
{
    if (!replacement)
        return;
    g_free(*text);
    *text = g_strdup(replacement);
}

void address_set_login(Address *address, const char *user, const char *password)
{
    replace_if_given(&address->user, user);
    replace_if_given(&address->password, password);
}

bool address_has_tls(const Address *address)
{
    return g_str_has_prefix(address->name, "rtsps://") ||
           g_str_has_prefix(address->name, "https://");
}

void address_clear(Address *address)
{
    g_free(address->uri);
    g_free(address->user);
    g_free(address->password);
    g_free(address->name);
    *address = (Address){0};
}

char *fingerprint_parse(const char *text, Error *error)
{
    static const char DIGITS[] = "^(.*= *|sha-?256:)?([[:xdigit:]]{2}[: ]?){31}[[:xdigit:]]{2}$";
    if (!g_regex_match_simple(DIGITS, text, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        error_set(error, "expected a certificate's SHA-256 fingerprint, of 64 hexadecimal digits");
        return NULL;
    }
    char *tidy = g_strnfill(32 * 3 - 1, ':');
    const char *from = text + strlen(text);
    for (int digit = 63; digit >= 0; digit--) {
        while (!g_ascii_isxdigit(*--from))
            continue;
        tidy[digit + digit / 2] = g_ascii_toupper(*from);
    }
    return tidy;
}

bool endpoint_parse(const char *text, Endpoint *endpoint, Error *error)
{
    g_autofree char *uri = g_strconcat("tcp://", text, NULL);
    g_autofree char *host = NULL;
    int port;
    if (!strpbrk(text, "/?#@") &&
        g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) && port >= 0) {
        const char *address = g_ascii_strcasecmp(host, "localhost") ? host : "127.0.0.1";
        if (uv_ip4_addr(address, port, &endpoint->v4) == 0 ||
            uv_ip6_addr(address, port, &endpoint->v6) == 0)
            return true;
    }
    return error_set(error, "expected an IP address and a port, as in 127.0.0.1:8470");
}

char *endpoint_to_text(const Endpoint *endpoint)
{
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name(&endpoint->any, host, sizeof host);
    if (endpoint->any.sa_family == AF_INET6)
        return g_strdup_printf("[%s]:%d", host, ntohs(endpoint->v6.sin6_port));
    return g_strdup_printf("%s:%d", host, ntohs(endpoint->v4.sin_port));
}
