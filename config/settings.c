#include "config/settings.h"

#include <glib.h>
#include <mosquitto.h>
#include <string.h>

#include "base/frame.h"
#include "base/url.h"
#include "config/number.h"
#include "learner/online/report.h"
#include "pipeline/pipeline.h"

enum {
    SMALLEST_HEIGHT = 8,
    MAX_FPS = 1000,
    MAX_MEGABYTES = 10000000,
    MAX_WAIT_SECONDS = 86400,
    MAX_LINK_HOURS = 8760,
    MAX_GROUP_BYTES = 63, /* as of a label in a host name */
    MAX_RETRIES = 10,     /* which take 17 minutes */
};

const char *const EVENT_CHANGE_NAMES[] = {
    [EVENT_NEW] = "new", [EVENT_UPDATE] = "update", [EVENT_END] = "end", NULL};

const char *const ALERT_FORMAT_NAMES[] = {
    [FORMAT_JSON] = "json",   [FORMAT_NTFY] = "ntfy",       [FORMAT_TELEGRAM] = "telegram",
    [FORMAT_SLACK] = "slack", [FORMAT_DISCORD] = "discord", NULL};

#define DAEMON(section, key, field) section, #key, offsetof(Config, field), OWNER_CONFIG
#define CAMERA(key) CAMERA_SECTION, #key, offsetof(CameraConfig, key), OWNER_CAMERA
#define ZONE(section, key, field) section, #key, offsetof(ZoneConfig, field), OWNER_ZONE
#define WEBHOOK(key, field) "webhook", #key, offsetof(WebhookConfig, field), OWNER_WEBHOOK

const Setting SETTINGS[] = {
    {DAEMON("http", listen, listen), .type = SETTING_ENDPOINT, .default_text = "127.0.0.1:8470"},
    {DAEMON("http", token, token), .type = SETTING_SECRET},
    {DAEMON("http", token_file, token_file), .type = SETTING_PATH},
    {DAEMON("http", read_token, read_token), .type = SETTING_SECRET},
    {DAEMON("http", read_token_file, read_token_file), .type = SETTING_PATH},
    {DAEMON("http", deepstack_clients, deepstack_clients), .type = SETTING_TEXT},
    {DAEMON("http", deepstack_labels, deepstack_labels), .type = SETTING_TEXT},
    {DAEMON("http", tls_certificate, tls_certificate), .type = SETTING_PATH},
    {DAEMON("http", tls_key, tls_key), .type = SETTING_PATH},
    {DAEMON("http", public_url, public_url), .type = SETTING_TEXT},
    {DAEMON("http", link_hours, link_hours), .type = SETTING_REAL, .min = 0.001,
     .max = MAX_LINK_HOURS, .default_number = 24},
    {DAEMON("storage", dir, storage), .type = SETTING_PATH},
    {DAEMON("storage", keep_days, keep_days), .type = SETTING_REAL, .min = 0.001, .max = 36500,
     .default_number = 14},
    {DAEMON("storage", max_megabytes, max_megabytes), .type = SETTING_INTEGER, .min = 1,
     .max = MAX_MEGABYTES, .default_number = 2000},
    {DAEMON("storage", snapshots, snapshots), .type = SETTING_FLAG, .default_number = true},
    {DAEMON("clips", enabled, clips.enabled), .type = SETTING_FLAG, .default_number = true},
    {DAEMON("clips", keep_days, clips.keep_days), .type = SETTING_REAL, .min = 0.0001, .max = 36500,
     .default_number = 7},
    {DAEMON("clips", max_megabytes, clips.max_megabytes), .type = SETTING_INTEGER, .min = 1,
     .max = MAX_MEGABYTES, .default_number = 10000},
    {DAEMON("clips", cpu_budget, clips.cpu_budget), .type = SETTING_REAL, .min = 0.001, .max = 1,
     .default_number = 0.1},
    {DAEMON("learner", update_interval, update_interval), .type = SETTING_INTEGER,
     .max = MAX_UPDATE_INTERVAL, .default_number = DEFAULT_UPDATE_INTERVAL},
    {DAEMON("learner", cpu_budget, cpu_budget), .type = SETTING_REAL, .min = 0.01, .max = 1,
     .default_number = 0.25},
    {DAEMON("teacher", model, teacher.model), .type = SETTING_PATH_OR_NONE},
    {DAEMON("teacher", cpu_budget, teacher.cpu_budget), .type = SETTING_REAL, .min = 0.001,
     .max = 1, .default_number = 0.5},
    {DAEMON("teacher", device, teacher.device), .type = SETTING_TEXT,
     .default_text = TEACHER_DEFAULT_DEVICE},
    {DAEMON("mqtt", host, mqtt.host), .type = SETTING_TEXT},
    {DAEMON("mqtt", port, mqtt.port), .type = SETTING_INTEGER, .min = 1, .max = UINT16_MAX},
    {DAEMON("mqtt", user, mqtt.user), .type = SETTING_TEXT},
    {DAEMON("mqtt", password, mqtt.password), .type = SETTING_SECRET},
    {DAEMON("mqtt", password_file, mqtt.password_file), .type = SETTING_PATH, .live = true},
    {DAEMON("mqtt", tls, mqtt.tls), .type = SETTING_FLAG},
    {DAEMON("mqtt", ca_file, mqtt.ca_file), .type = SETTING_PATH},
    {DAEMON("mqtt", prefix, mqtt.prefix), .type = SETTING_TOPIC},
    {DAEMON("mqtt", discovery, mqtt.discovery), .type = SETTING_FLAG, .live = true,
     .default_number = true},
    {DAEMON("mqtt", discovery_prefix, mqtt.discovery_prefix), .type = SETTING_TOPIC, .live = true,
     .default_text = "homeassistant"},
    {DAEMON("mqtt", live_interval, mqtt.live_interval), .type = SETTING_REAL, .live = true,
     .max = MAX_WAIT_SECONDS, .default_number = 10},
    {CAMERA(source), .type = SETTING_SOURCE, .unshared = true},
    {CAMERA(record_source), .type = SETTING_SOURCE, .unshared = true},
    {CAMERA(user), .type = SETTING_TEXT},
    {CAMERA(password), .type = SETTING_SECRET, .may_be_empty = true},
    {CAMERA(password_file), .type = SETTING_PATH, .live = true},
    {CAMERA(tls_fingerprint), .type = SETTING_TEXT, .unshared = true},
    {CAMERA(group), .type = SETTING_GROUP, .live = true, .default_text = DEFAULT_GROUP},
    {CAMERA_SECTION, "rotate", offsetof(CameraConfig, orientation.quarter_turns), OWNER_CAMERA,
     .type = SETTING_CHOICE, .choices = ROTATION_NAMES},
    {CAMERA(aspect), .type = SETTING_TEXT},
    {CAMERA(hardware_decoding), .type = SETTING_FLAG},
    {CAMERA(model), .type = SETTING_PATH},
    {CAMERA(labels), .type = SETTING_TEXT},
    {CAMERA(method), .type = SETTING_CHOICE, .choices = METHOD_NAMES,
     .default_number = METHOD_SCENE},
    {CAMERA(committee), .type = SETTING_CHOICE, .choices = COMMITTEE_NAMES,
     .default_number = DEFAULT_COMMITTEE},
    {CAMERA(verify), .type = SETTING_FLAG, .default_number = DEFAULT_VERIFY},
    /* At 10, a walker moves less than half their width between frames. */
    {CAMERA(fps), .type = SETTING_REAL, .max = MAX_FPS, .default_number = 10},
    {CAMERA(min_height), .type = SETTING_INTEGER, .min = SMALLEST_HEIGHT, .max = FRAME_MAX_SIDE,
     .default_number = DEFAULT_MIN_HEIGHT},
    {CAMERA(loop), .type = SETTING_FLAG},
    {CAMERA(threshold), .type = SETTING_REAL, .max = 1, .live = true,
     .default_number = DEFAULT_THRESHOLD},
    {CAMERA(update_interval), .type = SETTING_INTEGER, .max = MAX_UPDATE_INTERVAL, .live = true},
    {ZONE("zone", camera, camera), .type = SETTING_NAMES},
    {ZONE("zone", points, zone.outline), .type = SETTING_POLYGON},
    {ZONE("zone", dwell, zone.dwell), .type = SETTING_REAL, .max = ZONE_MAX_DWELL},
    {ZONE("mask", camera, camera), .type = SETTING_NAMES},
    {ZONE("mask", points, zone.outline), .type = SETTING_POLYGON},
    {ZONE("line", camera, camera), .type = SETTING_NAMES},
    {ZONE("line", points, zone.outline), .type = SETTING_POLYGON},
    {WEBHOOK(url, url), .type = SETTING_TEXT},
    {WEBHOOK(format, format), .type = SETTING_CHOICE, .choices = ALERT_FORMAT_NAMES},
    {WEBHOOK(chat, chat), .type = SETTING_TEXT},
    {WEBHOOK(header, header), .type = SETTING_SECRET},
    {WEBHOOK(camera, cameras), .type = SETTING_NAMES},
    {WEBHOOK(zone, zones), .type = SETTING_NAMES},
    {WEBHOOK(label, labels), .type = SETTING_NAMES},
    {WEBHOOK(hours, hours), .type = SETTING_TEXT},
    {WEBHOOK(days, days), .type = SETTING_TEXT},
    {WEBHOOK(cooldown, cooldown), .type = SETTING_REAL, .max = MAX_WAIT_SECONDS},
    {WEBHOOK(links, links), .type = SETTING_FLAG},
    {WEBHOOK(faults, faults), .type = SETTING_FLAG},
    /* A minute outlasts most cameras' restarts. */
    {WEBHOOK(fault_delay, fault_delay), .type = SETTING_REAL, .max = MAX_WAIT_SECONDS,
     .default_number = 60},
    /* Updates come up to once a second, which is more than most receivers want. */
    {WEBHOOK(send, changes), .type = SETTING_CHOICES, .choices = EVENT_CHANGE_NAMES,
     .default_number = 1 << EVENT_NEW | 1 << EVENT_END},
    /* Five take half a minute, which outlasts a short restart of the receiver. */
    {WEBHOOK(retries, retries), .type = SETTING_INTEGER, .max = MAX_RETRIES, .default_number = 5},
};

const Setting *setting_find(const char *section, const char *key)
{
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        if (g_str_equal(setting->section, section) && (!key || g_str_equal(setting->key, key)))
            return setting;
    }
    return NULL;
}

void settings_set_defaults(SettingOwner kind, void *owner)
{
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        if (setting->owner != kind)
            continue;
        void *field = (char *)owner + setting->offset;
        if (setting->type <= SETTING_ENDPOINT)
            *(char **)field = g_strdup(setting->default_text);
        else if (setting->type == SETTING_REAL)
            *(double *)field = setting->default_number;
        else if (setting->type == SETTING_FLAG)
            *(bool *)field = setting->default_number != 0;
        else if (setting->type != SETTING_POLYGON)
            *(int *)field = (int)setting->default_number;
    }
}

static bool replace_string(char **field, char *value)
{
    g_free(*field);
    *field = value;
    return true;
}

bool setting_parse_path(const char *value, const char *folder, char **field, Error *error)
{
    if (*value == '~' || *value == '$')
        return error_set(error, "~ and $ are not expanded; write the whole path");
    return replace_string(field, g_canonicalize_filename(value, folder));
}

static bool parse_endpoint(const char *value, char **field, Error *error)
{
    Endpoint endpoint;
    return endpoint_parse(value, &endpoint, error) &&
           replace_string(field, endpoint_to_text(&endpoint));
}

static bool parse_topic(const char *value, char **field, Error *error)
{
    size_t length = strlen(value) - g_str_has_suffix(value, "/");
    if (length == 0 || *value == '$' || mosquitto_pub_topic_check(value) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(value, (int)length) != MOSQ_ERR_SUCCESS)
        return error_set(error, "expected a topic such as home/egret, with no +, # or leading $");
    return replace_string(field, g_strndup(value, length));
}

bool group_check_name(const char *name, Error *error)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return (g_ascii_isalnum(*name) && !name[length] && length <= MAX_GROUP_BYTES) ||
           error_set(error,
                     "a group's name has at most %d ASCII letters, digits, - and _, and "
                     "starts with a letter or digit",
                     MAX_GROUP_BYTES);
}

static bool parse_integer(const Setting *setting, const char *value, int *field, Error *error)
{
    int64_t number;
    if (!number_parse_integer(value, (int64_t)setting->min, (int64_t)setting->max, &number, error))
        return false;
    *field = (int)number;
    return true;
}

/* -1 if it is not there. */
static int index_of(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(word, words[i]) == 0)
            return i;
    }
    return -1;
}

static bool parse_flag(const char *value, bool *field, Error *error)
{
    static const char *const NO_THEN_YES[] = {"false", "true", "no", "yes", "off",
                                              "on",    "0",    "1",  NULL};
    int index = index_of(value, NO_THEN_YES);
    if (index < 0)
        return error_set(error, "expected true or false, not \"%s\"", value);
    *field = index % 2;
    return true;
}

static bool parse_choice(const Setting *setting, const char *value, int *field, Error *error)
{
    int index = index_of(value, setting->choices);
    if (index < 0) {
        g_autofree char *choices = g_strjoinv(" or ", (char **)setting->choices);
        return error_set(error, "expected %s, not \"%s\"", choices, value);
    }
    *field = index;
    return true;
}

static bool parse_choices(const Setting *setting, const char *value, int *field, Error *error)
{
    g_auto(GStrv) words = g_regex_split_simple("[,\\s]+", value, 0, 0);
    *field = 0;
    for (char **word = words; *word; word++) {
        if (!**word && word > words)
            continue; /* after a last comma */
        int index = 0;
        if (!parse_choice(setting, *word, &index, error))
            return false;
        *field |= 1 << index;
    }
    return true;
}

bool setting_parse(const Setting *setting, const char *value, const char *folder, void *owner,
                   Error *error)
{
    if (!*value && !setting->may_be_empty)
        return error_set(error, "no value; remove the line for the default, or quote a value that "
                                "starts with ; or #");

    void *field = (char *)owner + setting->offset;
    switch (setting->type) {
    case SETTING_TEXT:
    case SETTING_SECRET:
        return replace_string(field, g_strdup(value));
    case SETTING_NAMES:
        return replace_string(field, g_utf8_normalize(value, -1, G_NORMALIZE_NFC));
    case SETTING_PATH:
        return setting_parse_path(value, folder, field, error);
    case SETTING_PATH_OR_NONE:
        return g_ascii_strcasecmp(value, TEACHER_NONE) == 0
                   ? replace_string(field, g_strdup(TEACHER_NONE))
                   : setting_parse_path(value, folder, field, error);
    case SETTING_SOURCE:
        return address_is_url(value) ? replace_string(field, g_strdup(value))
                                     : setting_parse_path(value, folder, field, error);
    case SETTING_TOPIC:
        return parse_topic(value, field, error);
    case SETTING_GROUP:
        return group_check_name(value, error) && replace_string(field, g_strdup(value));
    case SETTING_ENDPOINT:
        return parse_endpoint(value, field, error);
    case SETTING_INTEGER:
        return parse_integer(setting, value, field, error);
    case SETTING_REAL:
        return number_parse_real(value, setting->min, setting->max, field, error);
    case SETTING_FLAG:
        return parse_flag(value, field, error);
    case SETTING_CHOICE:
        return parse_choice(setting, value, field, error);
    case SETTING_CHOICES:
        return parse_choices(setting, value, field, error);
    case SETTING_POLYGON:
        return polygon_parse(value, field, error);
    }
    g_assert_not_reached();
}

void setting_copy(const Setting *setting, const void *from, void *to)
{
    const void *value = (const char *)from + setting->offset;
    void *field = (char *)to + setting->offset;
    if (setting->type <= SETTING_ENDPOINT)
        replace_string(field, g_strdup(*(char *const *)value));
    else if (setting->type == SETTING_REAL)
        *(double *)field = *(const double *)value;
    else if (setting->type == SETTING_FLAG)
        *(bool *)field = *(const bool *)value;
    else
        *(int *)field = *(const int *)value;
}

static bool is_equal(const Setting *setting, const void *owner, const void *other)
{
    const void *a = (const char *)owner + setting->offset;
    const void *b = (const char *)other + setting->offset;
    switch (setting->type) {
    case SETTING_INTEGER:
    case SETTING_CHOICE:
    case SETTING_CHOICES:
        return *(const int *)a == *(const int *)b;
    case SETTING_REAL:
        return *(const double *)a == *(const double *)b;
    case SETTING_FLAG:
        return *(const bool *)a == *(const bool *)b;
    default:
        return g_strcmp0(*(char *const *)a, *(char *const *)b) == 0;
    }
}

bool settings_need_restart(const char *section, const void *old, const void *new)
{
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        if (g_str_equal(setting->section, section) && !setting->live &&
            !is_equal(setting, old, new))
            return true;
    }
    return false;
}

/* The field, if it is a string that such an owner owns; otherwise NULL. */
static char **string_in(const Setting *setting, SettingOwner kind, void *owner)
{
    bool owned = setting->owner == kind && setting->type <= SETTING_ENDPOINT;
    return owned ? (char **)((char *)owner + setting->offset) : NULL;
}

void settings_copy_strings(SettingOwner kind, void *owner)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        char **text = string_in(&SETTINGS[i], kind, owner);
        if (text)
            *text = g_strdup(*text);
    }
}

void settings_free_strings(SettingOwner kind, void *owner)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        char **text = string_in(&SETTINGS[i], kind, owner);
        if (text)
            g_clear_pointer(text, g_free);
    }
}
