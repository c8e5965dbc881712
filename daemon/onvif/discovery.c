#include "daemon/onvif/discovery.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "daemon/onvif/xml.h"

#define GROUP "239.255.255.250"

enum {
    PORT = 3702,
    ROUNDS = 3, /* of a second each; a datagram may be lost */
    POLL_MILLISECONDS = 100,
    MAX_DEVICES = 256,
    MAX_DATAGRAM = 65536,
};

#define PROBE                                                                                      \
    "<s:Envelope xmlns:s='" SOAP_NAMESPACE "'"                                                     \
    " xmlns:a='http://schemas.xmlsoap.org/ws/2004/08/addressing'"                                  \
    " xmlns:d='http://schemas.xmlsoap.org/ws/2005/04/discovery'"                                   \
    " xmlns:dn='http://www.onvif.org/ver10/network/wsdl'><s:Header>"                               \
    "<a:MessageID>urn:uuid:%s</a:MessageID>"                                                       \
    "<a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To>"                                    \
    "<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action>"                   \
    "</s:Header><s:Body><d:Probe><d:Types>dn:NetworkVideoTransmitter</d:Types></d:Probe>"          \
    "</s:Body></s:Envelope>"

static bool can_multicast(const struct ifaddrs *interface)
{
    return interface->ifa_addr && interface->ifa_addr->sa_family == AF_INET &&
           (interface->ifa_flags & IFF_UP) && (interface->ifa_flags & IFF_MULTICAST);
}

/* Whether it went out on any. A multicast's hop limit is 1, so it passes no router. */
static bool send_probe(int udp, const char *probe)
{
    struct sockaddr_in group = {AF_INET, htons(PORT), .sin_addr = {inet_addr(GROUP)}};
    struct ifaddrs *interfaces = NULL;
    bool sent = false;
    getifaddrs(&interfaces);
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
        if (!can_multicast(each))
            continue;
        struct in_addr own = ((const struct sockaddr_in *)(void *)each->ifa_addr)->sin_addr;
        sent |= setsockopt(udp, IPPROTO_IP, IP_MULTICAST_IF, &own, sizeof own) == 0 &&
                sendto(udp, probe, strlen(probe), 0, (struct sockaddr *)&group, sizeof group) > 0;
    }
    freeifaddrs(interfaces);
    return sent;
}

static char **words_of(const xmlNode *match, const char *name)
{
    g_autofree char *text = xml_text(match, name);
    return g_strsplit_set(text, " \t\r\n", -1);
}

/* What follows onvif://www.onvif.org/KIND/ among the scopes; empty if there is none. */
static json_t *scope_of(const xmlNode *match, const char *kind)
{
    g_autofree char *prefix = g_strdup_printf("onvif://www.onvif.org/%s/", kind);
    g_auto(GStrv) scopes = words_of(match, "Scopes");
    for (char **scope = scopes; *scope; scope++) {
        if (!g_str_has_prefix(*scope, prefix))
            continue;
        g_autofree char *value = g_uri_unescape_string(*scope + strlen(prefix), NULL);
        if (value && g_utf8_validate(value, -1, NULL))
            return json_string(value);
    }
    return json_string("");
}

static void add_device(json_t *by_address, const xmlNode *match, const char *host)
{
    g_auto(GStrv) urls = words_of(match, "XAddrs");
    g_autofree char *address = NULL;
    for (char **url = urls; *url && !address; url++)
        address = url_at_host(*url, HTTP_SCHEMES, host);
    if (address && json_object_size(by_address) < MAX_DEVICES)
        json_object_set_new(by_address, address,
                            json_pack("{ss so so}", "address", address, "name",
                                      scope_of(match, "name"), "hardware",
                                      scope_of(match, "hardware")));
}

static void receive_answer(int udp, json_t *by_address)
{
    g_autofree char *text = g_malloc(MAX_DATAGRAM);
    struct sockaddr_in sender = {0};
    ssize_t size = recvfrom(udp, text, MAX_DATAGRAM, MSG_DONTWAIT, (struct sockaddr *)&sender,
                            &(socklen_t){sizeof sender});
    g_autoptr(xmlDoc) answer = size > 0 ? xml_parse(text, (size_t)size) : NULL;
    char host[INET_ADDRSTRLEN];
    if (!inet_ntop(AF_INET, &sender.sin_addr, host, sizeof host))
        return;
    for (const xmlNode *match = xml_find(answer, "ProbeMatch"); match; match = xml_next(match))
        add_device(by_address, match, host);
}

/* False if there is no network. */
static bool run_round(int udp, const atomic_bool *cancel, json_t *by_address)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *probe = g_strdup_printf(PROBE, uuid);
    if (!send_probe(udp, probe))
        return false;
    int64_t end = g_get_monotonic_time() + G_USEC_PER_SEC;
    while (g_get_monotonic_time() < end && !atomic_load(cancel)) {
        if (poll(&(struct pollfd){udp, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0)
            receive_answer(udp, by_address);
    }
    return true;
}

json_t *onvif_discover(const atomic_bool *cancel, Error *error)
{
    int udp = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (udp < 0) {
        error_set(error, "cannot search for cameras: %s", g_strerror(errno));
        return NULL;
    }
    json_auto_t *by_address = json_object();
    bool sent = false;
    for (int round = 0; round < ROUNDS; round++)
        sent |= run_round(udp, cancel, by_address);
    close(udp);
    if (!sent) {
        error_set(error, "this machine is on no network that it can search");
        return NULL;
    }
    json_t *devices = json_array();
    for (void *each = json_object_iter(by_address); each;
         each = json_object_iter_next(by_address, each))
        json_array_append(devices, json_object_iter_value(each));
    return devices;
}
