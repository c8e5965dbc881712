#include "config/config.h"

#include <glib.h>
#include <limits.h>
#include <string.h>

#include "config/section.h"

enum { MAX_NAME_CHARACTERS = 64 };

void config_free(Config *config)
{
    if (!config)
        return;
    sections_clear(config);
    settings_free_strings(OWNER_CONFIG, config);
    json_decref(config->added);
    g_free(config->path);
    g_free(config);
}

const CameraConfig *config_find_camera(const Config *config, const char *name)
{
    const ConfigSection *section = section_find(config, CAMERA_SECTION, name);
    return section && section->index != INDEX_NONE ? &config->cameras[section->index] : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

GTree *config_group_sizes(const Config *config)
{
    GTree *sizes = g_tree_new(compare_names);
    for (guint i = 0; i < config->sections->len; i++) {
        const ConfigSection *section = config->sections->pdata[i];
        if (g_str_equal(section->kind, GROUP_SECTION))
            g_tree_insert(sizes, (char *)section->name, GINT_TO_POINTER(0));
    }
    for (int i = 0; i < config->camera_count; i++) {
        char *group = config->cameras[i].group;
        int size = GPOINTER_TO_INT(g_tree_lookup(sizes, group));
        g_tree_insert(sizes, group, GINT_TO_POINTER(size + 1));
    }
    return sizes;
}

const char *config_file_of(const Config *config, const char *section, const char *key)
{
    return g_quark_to_string(section_place(section_find(config, section, NULL), key).file);
}

SectionOrigin config_origin(const Config *config, const char *kind, const char *name)
{
    const ConfigSection *section = section_find(config, kind, name);
    if (!section)
        return ORIGIN_NONE;
    return section->place.line == LINE_ADDED ? ORIGIN_ADDED : ORIGIN_CONFIGURED;
}

bool config_check_zone_name(const Config *config, const Zone *zone, Error *error)
{
    return zone->kind != ZONE_AREA || !config_find_camera(config, zone->name) ||
           error_set(error, "a camera is called %s too; give the zone another name", zone->name);
}

bool config_locate_error(const Config *config, const char *section, const char *key, Error *error)
{
    return section_locate_error(section_find(config, section, NULL), key, error);
}

bool config_locate_camera_error(const Config *config, const CameraConfig *camera, const char *key,
                                Error *error)
{
    return section_locate_error(section_find(config, CAMERA_SECTION, camera->name), key, error);
}

bool camera_config_needs_restart(const CameraConfig *old, const CameraConfig *new)
{
    return settings_need_restart(CAMERA_SECTION, old, new) ||
           old->min_height_is_default != new->min_height_is_default;
}

CameraConfig camera_config_copy(const CameraConfig *camera)
{
    CameraConfig copy = *camera;
    copy.name = g_strdup(camera->name);
    settings_copy_strings(OWNER_CAMERA, &copy);
    return copy;
}

void camera_config_clear(CameraConfig *camera)
{
    settings_free_strings(OWNER_CAMERA, camera);
    g_free(camera->name);
    *camera = (CameraConfig){0};
}

bool mqtt_config_needs_restart(const MqttConfig *old, const MqttConfig *new)
{
    return settings_need_restart("mqtt", &(Config){.mqtt = *old}, &(Config){.mqtt = *new});
}

MqttConfig mqtt_config_copy(const MqttConfig *mqtt)
{
    Config owner = {.mqtt = *mqtt};
    settings_copy_strings(OWNER_CONFIG, &owner);
    return owner.mqtt;
}

void mqtt_config_clear(MqttConfig *mqtt)
{
    settings_free_strings(OWNER_CONFIG, &(Config){.mqtt = *mqtt});
    *mqtt = (MqttConfig){0};
}

bool config_check_name(const char *kind, const char *name, Error *error)
{
    if (!*name)
        return error_set(error, "a %s needs a name", kind);
    if (!g_utf8_validate(name, -1, NULL))
        return error_set(error, "the %s's name is not UTF-8; save the file as UTF-8", kind);
    if (g_utf8_strlen(name, -1) > MAX_NAME_CHARACTERS || strlen(name) > NAME_MAX ||
        g_regex_match_simple("^\\.|[/[:cntrl:]]", name, 0, 0))
        return error_set(error, "a %s's name has at most %d characters, no / and no leading dot",
                         kind, MAX_NAME_CHARACTERS);
    return true;
}

char **config_list_split(const char *list)
{
    char **names = g_regex_split_simple("\\s*,[\\s,]*", list, 0, 0);
    guint count = g_strv_length(names);
    if (count > 1 && !*names[count - 1])
        g_clear_pointer(&names[count - 1], g_free); /* after a last comma */
    return names;
}

bool config_list_has(const char *list, const char *name)
{
    g_auto(GStrv) names = config_list_split(list);
    return g_str_equal(list, name) || g_strv_contains((const char *const *)names, name);
}
