#include "config/config.h"

#include <glib.h>
#include <string.h>

#include "config/address.h"
#include "config/ini.h"
#include "config/name.h"

static const char DEFAULT_LISTEN[] = "127.0.0.1:8470";

static const double DEFAULT_CPU_BUDGET = 0.25;

enum { DEFAULT_KEEP_DAYS = 14, DEFAULT_MEGABYTES = 2000 };

typedef struct {
    Config *config;
    const CameraConfig *defaults;
    const char *folder; /* the file's */

    /* The section being read, or NULL before the first; the struct that it fills, and its lines. */
    const char *section;
    void *holder;
    int *lines;
} Reader;

static int line_of(const int *lines, const char *section, const char *key)
{
    return lines[setting_find(section, key) - SETTINGS];
}

/* ---- Cameras ---- */

static bool add_camera(Reader *reader, const char *name, int line, Error *error)
{
    Config *config = reader->config;
    const CameraConfig *twin = config_find_camera(config, name);
    if (twin)
        return error_set(error, "there is already a camera %s, on line %d", name, twin->line);
    config->cameras = g_renew(CameraConfig, config->cameras, config->camera_count + 1);
    CameraConfig *camera = &config->cameras[config->camera_count++];
    *camera = *reader->defaults;
    camera->name = g_strdup(name);
    camera->line = line;
    reader->holder = camera;
    reader->lines = camera->lines;
    return true;
}

static bool add_bare_sources(Reader *reader, const char *const *sources, Error *error)
{
    for (int i = 0; sources && sources[i]; i++) {
        g_autofree char *name = g_strdup_printf("cam%d", i + 1);
        if (!add_camera(reader, name, 0, error) ||
            !setting_parse(setting_find(CAMERA_SECTION, "source"), sources[i], NULL, reader->holder,
                           error))
            return error_prefix(error, "source %d", i + 1);
    }
    return true;
}

/* ---- Zones ---- */

static const char *zone_section(const Zone *zone)
{
    return zone->mask ? "mask" : "zone";
}

static bool add_zone(Reader *reader, const char *name, int line)
{
    Config *config = reader->config;
    config->zones = g_renew(ZoneConfig, config->zones, config->zone_count + 1);
    ZoneConfig *entry = &config->zones[config->zone_count++];
    *entry = (ZoneConfig){.zone = {.name = g_intern_string(name),
                                   .mask = g_str_equal(reader->section, "mask"),
                                   .read_only = true},
                          .line = line};
    reader->holder = entry;
    reader->lines = entry->lines;
    return true;
}

bool config_check_zone_name(const Config *config, const Zone *zone, Error *error)
{
    return zone->mask || !config_find_camera(config, zone->name) ||
           error_set(error, "a camera is called %s too; give the zone another name", zone->name);
}

static bool check_zone(const Config *config, const ZoneConfig *entry, Error *error)
{
    if (!entry->camera || !entry->zone.outline.count)
        return error_set(error, "it needs the lines camera = NAME and points = X,Y X,Y X,Y");
    if (!config_find_camera(config, entry->camera))
        return error_set(error, "there is no camera %s", entry->camera);
    int siblings = 0;
    for (const ZoneConfig *other = config->zones; other < entry; other++) {
        if (!g_str_equal(other->camera, entry->camera))
            continue;
        if (other->zone.name == entry->zone.name)
            return error_set(error, "its camera has one of that name on line %d", other->line);
        if (++siblings == ZONES_MAX)
            return error_set(error, "a camera has at most %d zones and masks", ZONES_MAX);
    }
    return config_check_zone_name(config, &entry->zone, error);
}

/* ---- The file ---- */

static bool refuse_section(const char *kind, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (i == 0 || !g_str_equal(SETTINGS[i].section, SETTINGS[i - 1].section))
            g_string_append_printf(known, "%s[%s%s]", i ? ", " : "", SETTINGS[i].section,
                                   SETTINGS[i].holder == HELD_BY_CONFIG ? "" : " NAME");
    }
    return error_set(error, "unknown section [%s]; use %s", kind, known->str);
}

static bool on_section(void *data, const char *kind, const char *name, int line, Error *error)
{
    Reader *reader = data;
    const Setting *first = setting_find(kind, NULL);
    if (!first)
        return refuse_section(kind, error);
    reader->section = first->section;
    if (first->holder == HELD_BY_CONFIG) {
        reader->holder = reader->config;
        reader->lines = reader->config->lines;
        return !*name || error_set(error, "[%s] takes no name", kind);
    }
    if (!*name)
        return error_set(error, "a %s needs a name, as in [%s porch]", kind, kind);
    if (!name_check(kind, name, error))
        return false;
    return first->holder == HELD_BY_CAMERA ? add_camera(reader, name, line, error)
                                           : add_zone(reader, name, line);
}

static bool refuse_key(const char *section, const char *key, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (g_str_equal(SETTINGS[i].section, section))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", SETTINGS[i].key);
    }
    return error_set(error, "%s: unknown key; [%s] takes %s", key, section, known->str);
}

static bool on_entry(void *data, const char *key, const char *value, int line, Error *error)
{
    Reader *reader = data;
    if (!reader->section)
        return error_set(error, "%s: put it under a section, such as [camera porch]", key);
    const Setting *setting = setting_find(reader->section, key);
    if (!setting)
        return refuse_key(reader->section, key, error);

    int *set_on = &reader->lines[setting - SETTINGS];
    if (*set_on)
        return error_set(error, "%s: already set on line %d", key, *set_on);
    *set_on = line;
    return setting_parse(setting, value, reader->folder, reader->holder, error) ||
           error_prefix(error, "%s", key);
}

static bool read_file(Reader *reader, const char *path, Error *error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    reader->folder = folder;
    bool read = ini_visit(path, &(IniVisitor){on_section, on_entry, reader}, error);
    reader->folder = NULL;
    return read;
}

/* ---- The whole ---- */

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

/* The rules that span settings, which may come in any order. */
static bool complete(Config *config, Error *error)
{
    if (config->token && config->token_file) {
        error_set(error, "give token or token_file, not both");
        return config_blame(config, "http", "token_file", error);
    }
    if (config->read_token && config->read_token_file) {
        error_set(error, "give read_token or read_token_file, not both");
        return config_blame(config, "http", "read_token_file", error);
    }
    if (!config->tls_certificate != !config->tls_key) {
        error_set(error, "TLS needs both tls_certificate and tls_key");
        return config_blame(config, "http", config->tls_key ? "tls_key" : "tls_certificate", error);
    }
    for (int i = 0; i < config->camera_count; i++) {
        CameraConfig *camera = &config->cameras[i];
        if (!describe_source(camera, error))
            return config_blame_camera(config, camera, "source", error);
        if (!line_of(camera->lines, CAMERA_SECTION, "update_interval"))
            camera->update_interval = config->update_interval;
    }
    for (int i = 0; i < config->zone_count; i++) {
        const ZoneConfig *entry = &config->zones[i];
        if (!check_zone(config, entry, error))
            return error_prefix(error, "%s:%d: %s %s", config->path, entry->line,
                                zone_section(&entry->zone), entry->zone.name);
    }
    return true;
}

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

    Reader reader = {.config = config, .defaults = defaults};
    if ((!path || read_file(&reader, path, error)) && add_bare_sources(&reader, sources, error) &&
        complete(config, error))
        return config;
    config_free(config);
    return NULL;
}

static void free_strings(void *holder, Holder kind)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        char **text = SETTINGS[i].holder == kind ? setting_string(&SETTINGS[i], holder) : NULL;
        if (text)
            g_clear_pointer(text, g_free);
    }
}

void config_free(Config *config)
{
    if (!config)
        return;
    for (int i = 0; i < config->camera_count; i++)
        camera_config_clear(&config->cameras[i]);
    for (int i = 0; i < config->zone_count; i++)
        free_strings(&config->zones[i], HELD_BY_ZONE);
    free_strings(config, HELD_BY_CONFIG);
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

bool config_blame(const Config *config, const char *section, const char *key, Error *error)
{
    int line = line_of(config->lines, section, key);
    return line && error_prefix(error, "%s:%d: %s", config->path, line, key);
}

bool config_blame_camera(const Config *config, const CameraConfig *camera, const char *key,
                         Error *error)
{
    int line = line_of(camera->lines, CAMERA_SECTION, key);
    if (line)
        return error_prefix(error, "%s:%d: %s", config->path, line, key);
    return camera->line &&
           error_prefix(error, "%s:%d: camera %s", config->path, camera->line, camera->name);
}

bool camera_config_needs_restart(const CameraConfig *old, const CameraConfig *new)
{
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        if (setting->holder == HELD_BY_CAMERA && !setting->live &&
            !setting_equal(setting, old, new))
            return true;
    }
    return false;
}

CameraConfig camera_config_copy(const CameraConfig *camera)
{
    CameraConfig copy = *camera;
    copy.name = g_strdup(camera->name);
    for (int i = 0; i < SETTING_COUNT; i++) {
        char **text =
            SETTINGS[i].holder == HELD_BY_CAMERA ? setting_string(&SETTINGS[i], &copy) : NULL;
        if (text)
            *text = g_strdup(*text);
    }
    return copy;
}

void camera_config_clear(CameraConfig *camera)
{
    free_strings(camera, HELD_BY_CAMERA);
    g_free(camera->name);
    *camera = (CameraConfig){0};
}
