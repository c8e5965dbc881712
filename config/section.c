#include "config/section.h"

#include <string.h>

static guint hash_section(const void *data)
{
    const ConfigSection *section = data;
    return g_str_hash(section->name ? section->name : section->kind);
}

static gboolean is_same_section(const void *first, const void *second)
{
    const ConfigSection *a = first, *b = second;
    return g_str_equal(a->kind, b->kind) && g_strcmp0(a->name, b->name) == 0;
}

void sections_init(Config *config)
{
    config->sections = g_ptr_array_new_with_free_func(g_free);
    config->section_index = g_hash_table_new(hash_section, is_same_section);
}

static void clear_owner(Config *config, const ConfigSection *section)
{
    void *owner = section_owner(config, section);
    settings_free_strings(section->owner, owner);
    if (section->owner == OWNER_CAMERA)
        g_free(((CameraConfig *)owner)->name);
}

void sections_clear(Config *config)
{
    for (guint i = 0; i < config->sections->len; i++) {
        const ConfigSection *section = config->sections->pdata[i];
        if (section->shared || section->index != INDEX_NONE)
            clear_owner(config, section);
        g_free(section->shared);
    }
    g_hash_table_unref(config->section_index);
    g_ptr_array_unref(config->sections);
    g_free(config->webhooks);
    g_free(config->zones);
    g_free(config->cameras);
}

static int *owner_count(Config *config, SettingOwner owner)
{
    if (owner == OWNER_CAMERA)
        return &config->camera_count;
    return owner == OWNER_ZONE ? &config->zone_count : &config->webhook_count;
}

static const size_t OWNER_SIZES[] = {[OWNER_CAMERA] = sizeof(CameraConfig),
                                     [OWNER_ZONE] = sizeof(ZoneConfig),
                                     [OWNER_WEBHOOK] = sizeof(WebhookConfig)};

void sections_filter(Config *config, SettingOwner owner,
                     bool (*keeps)(const Config *config, const ConfigSection *section))
{
    int kept = 0;
    for (guint i = 0; i < config->sections->len; i++) {
        ConfigSection *section = config->sections->pdata[i];
        if (section->owner != owner || section->index == INDEX_NONE)
            continue;
        if (keeps(config, section)) {
            const void *old = section_owner(config, section);
            section->index = kept++;
            memmove(section_owner(config, section), old, OWNER_SIZES[owner]);
        } else {
            clear_owner(config, section);
            section->index = INDEX_NONE;
        }
    }
    *owner_count(config, owner) = kept;
}

static bool is_shared(const char *kind)
{
    return g_str_equal(kind, DEFAULTS_SECTION) || g_str_equal(kind, GROUP_SECTION);
}

const char *section_keys_kind(const char *kind)
{
    return is_shared(kind) ? CAMERA_SECTION : kind;
}

/* Room for one more. An array doubles when its length reaches a power of two. */
static void *grown(void *array, int length, size_t size)
{
    return length & (length - 1) ? array : g_realloc_n(array, MAX(1, 2 * (size_t)length), size);
}

static void add_owner(Config *config, ConfigSection *section)
{
    int index = section->index = (*owner_count(config, section->owner))++;
    size_t size = OWNER_SIZES[section->owner];
    if (section->owner == OWNER_CAMERA) {
        config->cameras = grown(config->cameras, index, size);
        config->cameras[index] = (CameraConfig){.name = g_strdup(section->name)};
    } else if (section->owner == OWNER_ZONE) {
        config->zones = grown(config->zones, index, size);
        config->zones[index] = (ZoneConfig){.zone = {.name = section->name,
                                                     .kind = zone_kind_of(section->kind),
                                                     .read_only = true}};
    } else {
        config->webhooks = grown(config->webhooks, index, size);
        config->webhooks[index] = (WebhookConfig){.name = section->name};
    }
}

ConfigSection *section_add(Config *config, const char *kind, const char *name, Place place)
{
    SettingOwner owner = setting_find(section_keys_kind(kind), NULL)->owner;
    ConfigSection *section = g_new(ConfigSection, 1);
    *section = (ConfigSection){g_intern_string(kind), g_intern_string(name), owner, INDEX_NONE,
                               .place = place};
    if (is_shared(kind))
        section->shared = g_new0(CameraConfig, 1);
    else if (owner != OWNER_CONFIG)
        add_owner(config, section);
    if (owner != OWNER_CONFIG)
        settings_set_defaults(owner, section_owner(config, section));
    g_ptr_array_add(config->sections, section);
    if (!g_hash_table_contains(config->section_index, section))
        g_hash_table_add(config->section_index, section);
    return section;
}

ConfigSection *section_find(const Config *config, const char *kind, const char *name)
{
    return config->section_index ? g_hash_table_lookup(config->section_index,
                                                       &(ConfigSection){.kind = kind, .name = name})
                                 : NULL;
}

void *section_owner(Config *config, const ConfigSection *section)
{
    switch (section->owner) {
    case OWNER_CAMERA:
        return section->shared ? section->shared : &config->cameras[section->index];
    case OWNER_ZONE:
        return &config->zones[section->index];
    case OWNER_WEBHOOK:
        return &config->webhooks[section->index];
    default:
        return config;
    }
}

char *place_describe(Place place, Place from)
{
    return place.file == from.file
               ? g_strdup_printf("line %d", place.line)
               : g_strdup_printf("line %d of %s", place.line, g_quark_to_string(place.file));
}

Place section_place(const ConfigSection *section, const char *key)
{
    return section ? section->places[setting_find(section_keys_kind(section->kind), key) - SETTINGS]
                   : (Place){0};
}

int section_line(const ConfigSection *section, const char *key)
{
    return section_place(section, key).line;
}

bool section_locate_error(const ConfigSection *section, const char *key, Error *error)
{
    if (section && section->place.line == LINE_ADDED)
        return error_prefix(error, "%s %s (added in the page)%s%s", section->kind, section->name,
                            key ? ": " : "", key ? key : "");
    Place place = key ? section_place(section, key) : (Place){0};
    if (place.line)
        return error_prefix(error, "%s:%d: %s", g_quark_to_string(place.file), place.line, key);
    return section && section->name && section->place.line &&
           error_prefix(error, "%s:%d: %s %s", g_quark_to_string(section->place.file),
                        section->place.line, section->kind, section->name);
}
