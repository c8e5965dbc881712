#include "config/validate.h"

#include <string.h>

#include "base/url.h"
#include "config/networks.h"
#include "config/section.h"

static bool check_one_password(const ConfigSection *section, Error *error)
{
    if (!section_line(section, "password") || !section_line(section, "password_file"))
        return true;
    error_set(error, "give password or password_file, not both");
    return section_locate_error(section, "password_file", error);
}

/* ---- The [mqtt] section, whose host may be written in many ways ---- */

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

/* Returns the bad key, or NULL. */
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
    if ((mqtt->password || mqtt->password_file) && !mqtt->user) {
        error_set(error, "it needs a line user = NAME");
        return mqtt->password_file ? "password_file" : "password";
    }
    mqtt->port = MAX(mqtt->port, line->port);
    if (!tls_is_set)
        mqtt->tls = needs_tls || mqtt->port == TLS_PORT;
    if (!mqtt->port)
        mqtt->port = mqtt->tls ? TLS_PORT : PLAIN_PORT;
    return NULL;
}

/* A section without a host is in order only while it is empty. */
static bool check_unused(const ConfigSection *section, Error *error)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (section->places[i].line) {
            error_set(error, "[mqtt] needs a line host = NAME");
            return section_locate_error(section, SETTINGS[i].key, error);
        }
    }
    return true;
}

/* Takes a port, login and TLS out of the host, and checks that they agree with their own keys. */
static bool complete_mqtt(Config *config, const ConfigSection *section, Error *error)
{
    MqttConfig *mqtt = &config->mqtt;
    if (!mqtt->host)
        return check_unused(section, error);
    if (!check_one_password(section, error))
        return false;
    HostLine line = {0};
    bool read = read_host(mqtt, &line, error);
    g_free(mqtt->host);
    mqtt->host = line.host;
    const char *bad_key =
        read ? reconcile(mqtt, &line, section_line(section, "tls"), error) : "host";
    return !bad_key || section_locate_error(section, bad_key, error);
}

/* ---- The other sections ---- */

/* It goes into every service's markup as it is, and must leave room in a caption for two links. */
static bool tidy_public_url(char *url, Error *error)
{
    enum { LONGEST = 160 };
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/')
        url[--length] = '\0';
    return (length <= LONGEST &&
            g_regex_match_simple("^https?://([\\w.-]+|\\[[\\da-f:.]+\\])(:\\d+)?(/[\\w.~%/-]*)?$",
                                 url, G_REGEX_CASELESS | G_REGEX_RAW, 0)) ||
           error_set(error,
                     "expected a URL such as https://egret.example.org, in at most %d characters "
                     "of ASCII, with no login or query",
                     LONGEST);
}

static bool check_http(const Config *config, Error *error)
{
    if (config->public_url && !tidy_public_url(config->public_url, error))
        return config_locate_error(config, "http", "public_url", error);
    if (config->token && config->token_file) {
        error_set(error, "give token or token_file, not both");
        return config_locate_error(config, "http", "token_file", error);
    }
    if (config->read_token && config->read_token_file) {
        error_set(error, "give read_token or read_token_file, not both");
        return config_locate_error(config, "http", "read_token_file", error);
    }
    if (!config->tls_certificate != !config->tls_key) {
        error_set(error, "TLS needs both tls_certificate and tls_key");
        return config_locate_error(config, "http", config->tls_key ? "tls_key" : "tls_certificate",
                                   error);
    }
    return networks_check(config->deepstack_clients, error) ||
           config_locate_error(config, "http", "deepstack_clients", error);
}

static bool describe_source(CameraConfig *camera, Error *error)
{
    if (!camera->source)
        return error_set(error, "it needs a line source = URL or path");
    Address address;
    if (!address_parse(camera->source, &address, error))
        return false;
    camera->source_name = g_intern_string(address.name);
    camera->source_is_file = address.kind == ADDRESS_FILE;
    address_clear(&address);
    return true;
}

static bool check_address(const char *location, Error *error)
{
    Address address;
    if (!address_parse(location, &address, error))
        return false;
    address_clear(&address);
    return true;
}

static bool tidy_fingerprint(CameraConfig *camera, Error *error)
{
    if (!address_has_tls(&(Address){.name = (char *)camera->source_name}))
        return error_set(error, "it needs a source that starts with rtsps:// or https://");
    g_autofree char *typed = camera->tls_fingerprint;
    camera->tls_fingerprint = fingerprint_parse(typed, error);
    return camera->tls_fingerprint != NULL;
}

static bool complete_camera(Config *config, const ConfigSection *section, Error *error)
{
    CameraConfig *camera = section_owner(config, section);
    if (!check_one_password(section, error))
        return false;
    camera->min_height_is_default = !section_line(section, "min_height");
    if (!section_line(section, "update_interval"))
        camera->update_interval = config->update_interval;
    if (!describe_source(camera, error))
        return section_locate_error(section, "source", error);
    if (camera->record_source && !check_address(camera->record_source, error))
        return section_locate_error(section, "record_source", error);
    if (camera->tls_fingerprint && !tidy_fingerprint(camera, error))
        return section_locate_error(section, "tls_fingerprint", error);
    return !camera->aspect || aspect_parse(camera->aspect, &camera->orientation.aspect, error) ||
           section_locate_error(section, "aspect", error);
}

/* `siblings` has the sections of each camera's zones so far. */
static bool add_sibling(GHashTable *siblings, char *camera, const ConfigSection *section,
                        Error *error)
{
    GPtrArray *others = g_hash_table_lookup(siblings, camera);
    if (!others)
        g_hash_table_insert(siblings, camera, others = g_ptr_array_new());
    for (guint i = 0; i < others->len; i++) {
        const ConfigSection *other = others->pdata[i];
        if (other->name == section->name) {
            g_autofree char *where = place_describe(other->place, section->place);
            return error_set(error, "its camera has one of that name on %s", where);
        }
    }
    g_ptr_array_add(others, (void *)section);
    return others->len <= ZONES_MAX ||
           error_set(error, "a camera has at most %d zones, masks and lines", ZONES_MAX);
}

static bool check_camera_exists(const Config *config, const char *name, Error *error)
{
    return config_find_camera(config, name) || error_set(error, "there is no camera %s", name);
}

static bool check_zone(const Config *config, const ZoneConfig *entry, Error *error)
{
    if (!entry->camera || !entry->zone.outline.count)
        return error_set(error, "it needs the lines camera = NAME and points = X,Y X,Y%s",
                         entry->zone.kind == ZONE_LINE ? "" : " X,Y");
    return check_camera_exists(config, entry->camera, error) &&
           config_check_zone_name(config, &entry->zone, error);
}

static bool complete_zone(Config *config, const ConfigSection *section, GHashTable *siblings,
                          Error *error)
{
    const ZoneConfig *entry = section_owner(config, section);
    if (section_line(section, "points") && !zone_check_outline(&entry->zone, error))
        return section_locate_error(section, "points", error);
    return (check_zone(config, entry, error) &&
            add_sibling(siblings, entry->camera, section, error)) ||
           section_locate_error(section, NULL, error);
}

static bool describe_url(WebhookConfig *webhook, Error *error)
{
    if (!webhook->url ||
        !g_regex_match_simple("^https?://\\S+$", webhook->url, G_REGEX_CASELESS, 0))
        return error_set(error,
                         "it needs a line url = http://… or https://…, with %%20 for a blank");
    Address address;
    if (!address_parse(webhook->url, &address, error))
        return false;
    webhook->url_name = g_intern_string(address.name);
    address_clear(&address);
    return true;
}

static bool check_header(const char *header, Error *error)
{
    return !header || g_regex_match_simple("^[\\w-]+: *[!-~][ -~]*$", header, G_REGEX_RAW, 0) ||
           error_set(error,
                     "expected a name and a value in ASCII, as in Authorization: Bearer abc");
}

static bool check_cameras_exist(const Config *config, const char *list, Error *error)
{
    if (!list || config_find_camera(config, list))
        return true;
    g_auto(GStrv) names = config_list_split(list);
    for (char **name = names; *name; name++) {
        if (!check_camera_exists(config, *name, error))
            return false;
    }
    return true;
}

static bool check_chat(const WebhookConfig *webhook, Error *error)
{
    if (webhook->format != FORMAT_TELEGRAM)
        return !webhook->chat || error_set(error, "it is only for format = telegram");
    return webhook->chat || strstr(webhook->url, "chat_id=") ||
           error_set(error, "Telegram needs a line chat = ID");
}

/* A program wants every message. A person wants few, and to hear of faults. */
static void set_phone_defaults(WebhookConfig *webhook, const ConfigSection *section)
{
    enum { COOLDOWN_SECONDS = 30 };
    if (!section_line(section, "send"))
        webhook->changes = 1 << EVENT_NEW;
    if (!section_line(section, "cooldown"))
        webhook->cooldown = COOLDOWN_SECONDS;
    webhook->links |= !section_line(section, "links");
    webhook->faults |= !section_line(section, "faults");
}

/* Its zones go unchecked, since they may yet be drawn. */
static bool complete_webhook(Config *config, const ConfigSection *section, Error *error)
{
    WebhookConfig *webhook = section_owner(config, section);
    if (!describe_url(webhook, error))
        return section_locate_error(section, "url", error);
    if (!check_header(webhook->header, error))
        return section_locate_error(section, "header", error);
    if (!check_chat(webhook, error))
        return section_locate_error(section, "chat", error);
    if (!schedule_parse_hours(webhook->hours, &webhook->schedule, error))
        return section_locate_error(section, "hours", error);
    if (!schedule_parse_days(webhook->days, &webhook->schedule, error))
        return section_locate_error(section, "days", error);
    if (webhook->format != FORMAT_JSON)
        set_phone_defaults(webhook, section);
    return check_cameras_exist(config, webhook->cameras, error) ||
           section_locate_error(section, "camera", error);
}

static bool complete_section(Config *config, const ConfigSection *section, GHashTable *siblings,
                             Error *error)
{
    switch (section->owner) {
    case OWNER_CAMERA:
        return section->shared || complete_camera(config, section, error);
    case OWNER_ZONE:
        return complete_zone(config, section, siblings, error);
    case OWNER_WEBHOOK:
        return complete_webhook(config, section, error);
    default:
        return !g_str_equal(section->kind, "mqtt") || complete_mqtt(config, section, error);
    }
}

bool validate_config(Config *config, Error *error)
{
    if (!section_line(section_find(config, "clips", NULL), "enabled"))
        config->clips.enabled = config->snapshots;
    g_autoptr(GHashTable) siblings =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    bool valid = check_http(config, error);
    for (guint i = 0; valid && i < config->sections->len; i++)
        valid = complete_section(config, config->sections->pdata[i], siblings, error);
    return valid;
}
