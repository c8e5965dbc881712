#include "config/section.h"

static int add_camera(Config *config, const char *name)
{
    config->cameras = g_renew(CameraConfig, config->cameras, config->camera_count + 1);
    config->cameras[config->camera_count] = (CameraConfig){.name = g_strdup(name)};
    return config->camera_count++;
}

static int add_zone(Config *config, const char *name, ZoneKind kind)
{
    config->zones = g_renew(ZoneConfig, config->zones, config->zone_count + 1);
    config->zones[config->zone_count] =
        (ZoneConfig){.zone = {.name = name, .kind = kind, .read_only = true}};
    return config->zone_count++;
}

static int add_webhook(Config *config, const char *name)
{
    config->webhooks = g_renew(WebhookConfig, config->webhooks, config->webhook_count + 1);
    config->webhooks[config->webhook_count] = (WebhookConfig){.name = name};
    return config->webhook_count++;
}

ConfigSection *section_add(Config *config, const char *kind, const char *name, int line)
{
    const Setting *first = setting_find(kind, NULL);
    ConfigSection *section = g_new(ConfigSection, 1);
    *section = (ConfigSection){first->section, g_intern_string(name), first->owner, .line = line};
    if (section->owner == OWNER_CAMERA)
        section->index = add_camera(config, name);
    else if (section->owner == OWNER_ZONE)
        section->index = add_zone(config, section->name, zone_kind_of(kind));
    else if (section->owner == OWNER_WEBHOOK)
        section->index = add_webhook(config, section->name);
    if (name)
        settings_set_defaults(section->owner, section_owner(config, section));
    g_ptr_array_add(config->sections, section);
    return section;
}

ConfigSection *section_find(const Config *config, const char *kind, const char *name)
{
    for (guint i = 0; config->sections && i < config->sections->len; i++) {
        ConfigSection *section = config->sections->pdata[i];
        if (g_str_equal(section->kind, kind) && g_strcmp0(section->name, name) == 0)
            return section;
    }
    return NULL;
}

void *section_owner(Config *config, const ConfigSection *section)
{
    switch (section->owner) {
    case OWNER_CAMERA:
        return &config->cameras[section->index];
    case OWNER_ZONE:
        return &config->zones[section->index];
    case OWNER_WEBHOOK:
        return &config->webhooks[section->index];
    default:
        return config;
    }
}

int section_line(const ConfigSection *section, const char *key)
{
    return section ? section->lines[setting_find(section->kind, key) - SETTINGS] : 0;
}

bool section_locate_error(const Config *config, const ConfigSection *section, const char *key,
                          Error *error)
{
    if (section && section->line == LINE_ADDED)
        return error_prefix(error, "%s %s (added in the page)%s%s", section->kind, section->name,
                            key ? ": " : "", key ? key : "");
    int line = key ? section_line(section, key) : 0;
    if (line)
        return error_prefix(error, "%s:%d: %s", config->path, line, key);
    return section && section->name && section->line &&
           error_prefix(error, "%s:%d: %s %s", config->path, section->line, section->kind,
                        section->name);
}
