#include "daemon/http/access.h"

#include <string.h>

#include "config/networks.h"
#include "daemon/http/token.h"
#include "proto/link.h"

enum { COOKIE_SECONDS = 365 * 24 * 60 * 60 };

static const char BEARER[] = "Bearer ";

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static char *derive(const char *token, const char *purpose)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)token, strlen(token),
                                     purpose, -1);
}

/* A cookie depends on its token alone, so it lasts exactly as long. So does its name, because a
 * browser keeps the cookies of all of a host's ports together. */
void credentials_set(Credentials *credentials, Access access, const char *token)
{
    AccessKey *key = &credentials->keys[access];
    g_clear_pointer(&key->token, g_free);
    g_clear_pointer(&key->cookie_name, g_free);
    g_clear_pointer(&key->cookie_value, g_free);
    if (!token)
        return;
    g_autofree char *name = derive(token, "egret cookie name");
    *key = (AccessKey){g_strdup(token), g_strdup_printf("egret_%.12s", name),
                       derive(token, "egret cookie value")};
}

void credentials_clear(Credentials *credentials)
{
    for (Access access = 0; access < ACCESS_NONE; access++)
        credentials_set(credentials, access, NULL);
    g_clear_pointer(&credentials->keyless_clients, g_free);
    g_clear_pointer(&credentials->link_key, g_free);
}

Access access_of_token(const Credentials *credentials, const char *guess)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(guess));
    for (Access access = 0; access < ACCESS_NONE; access++) {
        const char *token = credentials->keys[access].token;
        if (token && token_matches(token, trimmed))
            return access;
    }
    return ACCESS_NONE;
}

static bool has_cookie(struct MHD_Connection *connection, const AccessKey *key)
{
    const char *value =
        key->token ? MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, key->cookie_name)
                   : NULL;
    return value && token_matches(key->cookie_value, value);
}

const char *access_bearer(struct MHD_Connection *connection)
{
    const char *value = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    bool is_bearer = value && g_ascii_strncasecmp(value, BEARER, strlen(BEARER)) == 0;
    return is_bearer ? value + strlen(BEARER) : NULL;
}

static bool has_basic_login(const Credentials *credentials, struct MHD_Connection *connection)
{
    char *password = NULL;
    MHD_free(MHD_basic_auth_get_username_password(connection, &password));
    bool known = password && access_of_token(credentials, password) != ACCESS_NONE;
    MHD_free(password);
    return known;
}

Access access_of_request(const Credentials *credentials, struct MHD_Connection *connection)
{
    const char *bearer = access_bearer(connection);
    if (bearer)
        return access_of_token(credentials, bearer);
    for (Access access = 0; access < ACCESS_NONE; access++) {
        if (has_cookie(connection, &credentials->keys[access]))
            return access;
    }
    return has_basic_login(credentials, connection) ? ACCESS_READ : ACCESS_NONE;
}

bool access_is_linked(const Credentials *credentials, const char *path, const char *expires,
                      const char *signature)
{
    if (!credentials->link_key || !expires || !signature)
        return false;
    g_autofree char *right = link_signature(credentials->link_key, path, expires);
    return token_matches(right, signature) && !link_has_expired(expires);
}

const struct sockaddr *access_client_address(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

bool access_is_keyless(const Credentials *credentials, struct MHD_Connection *connection)
{
    static const char *const PROXY_HEADERS[] = {"Forwarded", "X-Forwarded-For", "X-Forwarded-Host",
                                                "X-Forwarded-Proto", "X-Real-IP"};
    for (size_t i = 0; i < G_N_ELEMENTS(PROXY_HEADERS); i++) {
        if (header(connection, PROXY_HEADERS[i]))
            return false;
    }
    return networks_contain(credentials->keyless_clients, access_client_address(connection));
}

Reply access_set_cookie(const Credentials *credentials, struct MHD_Connection *connection,
                        Access access, Reply reply)
{
    bool secure =
        credentials->tls || g_strcmp0(header(connection, "X-Forwarded-Proto"), "https") == 0;
    for (Access each = 0; each < ACCESS_NONE; each++) {
        const AccessKey *key = &credentials->keys[each];
        bool keep = each == access;
        if (!keep && !has_cookie(connection, key))
            continue;
        g_autofree char *cookie = g_strdup_printf(
            "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s", key->cookie_name,
            keep ? key->cookie_value : "", keep ? COOKIE_SECONDS : 0, secure ? "; Secure" : "");
        reply = reply_with_header(reply, MHD_HTTP_HEADER_SET_COOKIE, cookie);
    }
    return reply;
}

static bool names_host(const char *origin, const char *host)
{
    const char *authority = strstr(origin, "://");
    return authority && host && g_ascii_strcasecmp(authority + strlen("://"), host) == 0;
}

/* Browsers say so themselves, but only to HTTPS and localhost. Elsewhere the origin has to be the
 * host that was asked for, unless the request has a header that another origin could add only
 * after a preflight, which is never granted. That passes a proxy which rewrites Host. */
bool access_is_cross_origin(struct MHD_Connection *connection)
{
    const char *site = header(connection, "Sec-Fetch-Site");
    if (site)
        return !g_str_equal(site, "same-origin") && !g_str_equal(site, "none");
    const char *origin = header(connection, MHD_HTTP_HEADER_ORIGIN);
    return origin && !names_host(origin, header(connection, MHD_HTTP_HEADER_HOST)) &&
           !names_host(origin, header(connection, "X-Forwarded-Host")) &&
           g_strcmp0(header(connection, "X-Requested-With"), "egret") != 0;
}
