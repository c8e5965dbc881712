#include "config/broker.h"

#include <string.h>

#include "config/address.h"

enum { PLAIN_PORT = 1883, TLS_PORT = 8883 };

/* What the host's line says. */
typedef struct {
    char *host;
    int port; /* -1 if it has none */
    bool tls;
} HostLine;

static char *as_url(const char *host)
{
    if (address_is_url(host))
        return g_strdup(host);
    bool bare_ipv6 = strchr(host, ':') && g_hostname_is_ip_address(host);
    return bare_ipv6 ? g_strdup_printf("mqtt://[%s]", host) : g_strconcat("mqtt://", host, NULL);
}

static bool read_host_line(const Address *address, HostLine *line)
{
    const char *path = address->uri + strlen(address->name);
    return (!*path || g_str_equal(path, "/")) && !strpbrk(address->name, " \t,") &&
           g_uri_split_network(address->name, G_URI_FLAGS_NONE, NULL, &line->host, &line->port,
                               NULL) &&
           *line->host && line->port != 0;
}

/* A login in the URL gives way to one that has its own lines. */
static bool read_host(MqttConfig *mqtt, HostLine *line, Error *error)
{
    g_autofree char *url = as_url(mqtt->host);
    line->tls = g_regex_match_simple("^(mqtts|ssl|tls)://", url, G_REGEX_CASELESS, 0);
    if (!line->tls && !g_regex_match_simple("^(mqtt|tcp)://", url, G_REGEX_CASELESS, 0))
        return error_set(error, "egret speaks MQTT over TCP; use mqtt://, mqtts:// or a bare name");

    Address address;
    bool parsed = address_parse_network(ADDRESS_MQTT, url, &address, error);
    if (!parsed && strchr(url, '@'))
        return false;
    bool read = parsed && read_host_line(&address, line);
    if (read && !mqtt->user)
        mqtt->user = g_strdup(address.user);
    if (read && !mqtt->password)
        mqtt->password = g_strdup(address.password);
    address_clear(&address);
    return read || error_set(error, "expected one name or address and at most a port, as in "
                                    "broker.local:1883");
}

/* Returns the key that is at fault, or NULL. */
static const char *reconcile(MqttConfig *mqtt, const HostLine *line, bool tls_is_set, Error *error)
{
    if (mqtt->port && line->port > 0 && mqtt->port != line->port) {
        error_set(error, "the host has port %d; remove one of the two", line->port);
        return "port";
    }
    bool needs_tls = line->tls || mqtt->ca_file;
    if (tls_is_set && !mqtt->tls && needs_tls) {
        error_set(error, "it is off, but %s asks for TLS; remove one of the two",
                  line->tls ? "the host" : "ca_file");
        return "tls";
    }
    if (mqtt->password && !mqtt->user) {
        error_set(error, "it needs a line user = NAME");
        return "password";
    }
    mqtt->port = MAX(mqtt->port, line->port);
    if (!tls_is_set)
        mqtt->tls = needs_tls || mqtt->port == TLS_PORT;
    if (!mqtt->port)
        mqtt->port = mqtt->tls ? TLS_PORT : PLAIN_PORT;
    return NULL;
}

/* A section without a host is in order only while it is empty. */
static bool check_unused(const Config *config, const ConfigSection *section, Error *error)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (section->lines[i]) {
            error_set(error, "[mqtt] needs a line host = NAME");
            return section_blame(config, section, SETTINGS[i].key, error);
        }
    }
    return true;
}

bool broker_complete(Config *config, const ConfigSection *section, Error *error)
{
    MqttConfig *mqtt = &config->mqtt;
    if (!mqtt->host)
        return check_unused(config, section, error);
    HostLine line = {0};
    bool read = read_host(mqtt, &line, error);
    g_free(mqtt->host);
    mqtt->host = line.host;
    const char *culprit =
        read ? reconcile(mqtt, &line, section_line(section, "tls"), error) : "host";
    return !culprit || section_blame(config, section, culprit, error);
}
