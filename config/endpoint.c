#include "config/endpoint.h"

#include <glib.h>
#include <uv.h>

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
