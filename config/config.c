#include "config/config.h"

#include <glib.h>
#include <limits.h>
#include <string.h>

#include "config/reader.h"
#include "config/section.h"
#include "config/validate.h"

static const char DEFAULT_LISTEN[] = "127.0.0.1:8470";
static const char DEFAULT_DISCOVERY_PREFIX[] = "homeassistant";

static const double DEFAULT_CPU_BUDGET = 0.25;

enum { DEFAULT_KEEP_DAYS = 14, DEFAULT_MEGABYTES = 2000 };

static char *default_storage(void)
{
    const char *from_systemd = g_getenv("STATE_DIRECTORY"); /* a list, joined by colons */
    if (from_systemd && *from_systemd)
        return g_strndup(from_systemd, strcspn(from_systemd, ":"));
    return g_build_filename(g_get_user_state_dir(), "egret", NULL);
}

Config *config_read(const char *path, const char *const *sources, const CameraConfig *defaults,
                    Error *error)
{
    Config *config = g_new0(Config, 1);
    config->path = g_strdup(path);
    config->listen = g_strdup(DEFAULT_LISTEN);
    config->storage = default_storage();
    config->keep_days = DEFAULT_KEEP_DAYS;
    config->max_megabytes = DEFAULT_MEGABYTES;
    config->snapshots = true;
    config->cpu_budget = DEFAULT_CPU_BUDGET;
    config->update_interval = defaults->update_interval;
    config->mqtt.discovery = true;
    config->mqtt.discovery_prefix = g_strdup(DEFAULT_DISCOVERY_PREFIX);
    config->sections = g_ptr_array_new_with_free_func(g_free);

    if (reader_fill(config, sources, defaults, error) && rules_complete(config, error))
        return config;
    config_free(config);
    return NULL;
}

void config_free(Config *config)
{
    if (!config)
        return;
    for (int i = 0; i < config->camera_count; i++)
        camera_config_clear(&config->cameras[i]);
    for (int i = 0; i < config->zone_count; i++)
        settings_free_strings(HELD_BY_ZONE, &config->zones[i]);
    for (int i = 0; i < config->webhook_count; i++)
        settings_free_strings(HELD_BY_WEBHOOK, &config->webhooks[i]);
    settings_free_strings(HELD_BY_CONFIG, config);
    g_ptr_array_unref(config->sections);
    g_free(config->webhooks);
    g_free(config->zones);
    g_free(config->cameras);
    g_free(config->path);
    g_free(config);
}

const CameraConfig *config_find_camera(const Config *config, const char *name)
{
    for (int i = 0; i < config->camera_count; i++) {
        if (g_str_equal(config->cameras[i].name, name))
            return &config->cameras[i];
    }
    return NULL;
}

bool config_check_zone_name(const Config *config, const Zone *zone, Error *error)
{
    return zone->mask || !config_find_camera(config, zone->name) ||
           error_set(error, "a camera is called %s too; give the zone another name", zone->name);
}

bool config_locate_error(const Config *config, const char *section, const char *key, Error *error)
{
    return section_locate_error(config, section_find(config, section, NULL), key, error);
}

bool config_locate_camera_error(const Config *config, const CameraConfig *camera, const char *key,
                                Error *error)
{
    return section_locate_error(config, section_find(config, CAMERA_SECTION, camera->name), key,
                                error);
}

bool camera_config_needs_restart(const CameraConfig *old, const CameraConfig *new)
{
    return settings_need_restart(CAMERA_SECTION, old, new);
}

CameraConfig camera_config_copy(const CameraConfig *camera)
{
    CameraConfig copy = *camera;
    copy.name = g_strdup(camera->name);
    settings_copy_strings(HELD_BY_CAMERA, &copy);
    return copy;
}

void camera_config_clear(CameraConfig *camera)
{
    settings_free_strings(HELD_BY_CAMERA, camera);
    g_free(camera->name);
    *camera = (CameraConfig){0};
}

bool mqtt_config_needs_restart(const MqttConfig *old, const MqttConfig *new)
{
    return settings_need_restart("mqtt", &(Config){.mqtt = *old}, &(Config){.mqtt = *new});
}

MqttConfig mqtt_config_copy(const MqttConfig *mqtt)
{
    Config holder = {.mqtt = *mqtt};
    settings_copy_strings(HELD_BY_CONFIG, &holder);
    return holder.mqtt;
}

void mqtt_config_clear(MqttConfig *mqtt)
{
    settings_free_strings(HELD_BY_CONFIG, &(Config){.mqtt = *mqtt});
    *mqtt = (MqttConfig){0};
}

enum { MAX_CHARACTERS = 64 };

bool name_check(const char *kind, const char *name, Error *error)
{
    if (!*name)
        return error_set(error, "a %s needs a name", kind);
    if (!g_utf8_validate(name, -1, NULL))
        return error_set(error, "the %s's name is not UTF-8; save the file as UTF-8", kind);
    if (g_utf8_strlen(name, -1) > MAX_CHARACTERS || strlen(name) > NAME_MAX ||
        g_regex_match_simple("^\\.|[/[:cntrl:]]", name, 0, 0))
        return error_set(error, "a %s's name has at most %d characters, no / and no leading dot",
                         kind, MAX_CHARACTERS);
    return true;
}

char **name_list_split(const char *list)
{
    char **names = g_regex_split_simple("\\s*,[\\s,]*", list, 0, 0);
    guint count = g_strv_length(names);
    if (count > 1 && !*names[count - 1])
        g_clear_pointer(&names[count - 1], g_free); /* after a last comma */
    return names;
}

bool name_list_has(const char *list, const char *name)
{
    g_auto(GStrv) names = name_list_split(list);
    return g_str_equal(list, name) || g_strv_contains((const char *const *)names, name);
}
