#include "daemon/onvif/soap.h"

#include <curl/curl.h>
#include <string.h>

enum { MAX_ANSWER_BYTES = 4 << 20, CONNECT_SECONDS = 5, SHA1_BYTES = 20 };
enum { STATUS_OK = 200, STATUS_UNAUTHORIZED = 401 };

#define WSS "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"

/* Base64(SHA-1(nonce + created + password)), of the UsernameToken Profile 1.1. */
static char *password_digest(const char *nonce, const char *created, const char *password)
{
    g_autofree char *joined = g_strconcat(nonce, created, password, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(checksum, (const guchar *)joined, -1);
    guint8 digest[SHA1_BYTES];
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return g_base64_encode(digest, sizeof digest);
}

static char *security_header(const SoapClient *client)
{
    if (!client->user)
        return g_strdup("");
    g_autoptr(GDateTime) now =
        g_date_time_new_from_unix_utc((g_get_real_time() + client->clock_offset) / G_USEC_PER_SEC);
    g_autofree char *created = now ? g_date_time_format(now, "%FT%TZ") : g_strdup("");
    g_autofree char *nonce = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
    g_autofree char *encoded = g_base64_encode((const guchar *)nonce, strlen(nonce));
    g_autofree char *digest = password_digest(nonce, created, client->password);
    return g_markup_printf_escaped(
        "<s:Header><Security xmlns=\"" WSS "wssecurity-secext-1.0.xsd\"><UsernameToken>"
        "<Username>%s</Username>"
        "<Password Type=\"" WSS "username-token-profile-1.0#PasswordDigest\">%s</Password>"
        "<Nonce EncodingType=\"" WSS "soap-message-security-1.0#Base64Binary\">%s</Nonce>"
        "<Created xmlns=\"" WSS "wssecurity-utility-1.0.xsd\">%s</Created>"
        "</UsernameToken></Security></s:Header>",
        client->user, digest, encoded, created);
}

static size_t on_data(char *data, size_t size, size_t count, void *answer)
{
    if (((GString *)answer)->len > MAX_ANSWER_BYTES)
        return 0;
    g_string_append_len(answer, data, (gssize)(size * count));
    return size * count;
}

static int on_progress(void *cancel, curl_off_t to_get G_GNUC_UNUSED, curl_off_t got G_GNUC_UNUSED,
                       curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent G_GNUC_UNUSED)
{
    return atomic_load((const atomic_bool *)cancel);
}

/* Gives the HTTP status, or 0. */
static long post(const SoapClient *client, const char *url, const char *type, const char *body,
                 GString *answer, Error *error)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, type);
    long milliseconds = (long)((client->deadline - g_get_monotonic_time()) / 1000);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, MAX(milliseconds, 1L));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client->cancel);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (client->user) {
        /* Without CURLAUTH_ONLY the first request would have no body. */
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_DIGEST | CURLAUTH_ONLY);
        curl_easy_setopt(curl, CURLOPT_USERNAME, client->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, client->password);
    }
    long status = 0;
    CURLcode cause = curl_easy_perform(curl);
    if (cause == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    else
        error_set(error, "cannot ask the camera: %s", curl_easy_strerror(cause));
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return status;
}

static bool refuses_login(long status, const xmlDoc *answer)
{
    g_autofree char *code = xml_text(xml_find(answer, "Fault"), "Code");
    return status == STATUS_UNAUTHORIZED ||
           g_regex_match_simple("NotAuthorized|FailedAuthentication", code, 0, 0);
}

static void explain(long status, const xmlDoc *answer, const char *operation, Error *error)
{
    g_autofree char *reason = xml_text(xml_find(answer, "Fault"), "Reason");
    if (refuses_login(status, answer))
        error_set(error, "the camera refused the login; some need a user made for ONVIF in their "
                         "own settings");
    else if (*reason)
        error_set(error, "the camera refused %s: %s", operation, reason);
    else
        error_set(error,
                  "the answer, of status %ld, is not ONVIF; check its port, and that it is on",
                  status);
}

xmlDoc *soap_call(SoapClient *client, const char *url, const char *service, const char *operation,
                  const char *arguments, Error *error)
{
    g_autofree char *header = security_header(client);
    g_autofree char *body =
        g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
                        "<s:Envelope xmlns:s=\"" SOAP_NAMESPACE "\""
                        " xmlns:tt=\"http://www.onvif.org/ver10/schema\">"
                        "%s<s:Body><%s xmlns=\"%s\">%s</%s></s:Body></s:Envelope>",
                        header, operation, service, arguments, operation);
    g_autofree char *type = g_strdup_printf(
        "Content-Type: application/soap+xml; charset=utf-8; action=\"%s/%s\"", service, operation);
    g_autoptr(GString) text = g_string_new(NULL);
    long status = post(client, url, type, body, text, error);
    g_autoptr(xmlDoc) answer = xml_parse(text->str, text->len);
    client->is_shut_out = !status || refuses_login(status, answer);
    if (!status)
        return NULL;
    if (status == STATUS_OK && xml_find(answer, "Envelope") && !xml_find(answer, "Fault"))
        return g_steal_pointer(&answer);
    explain(status, answer, operation, error);
    return NULL;
}
