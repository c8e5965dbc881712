#include "config/config.h"

#include <glib.h>
#include <string.h>

#include "config/address.h"
#include "config/ini.h"

static const char DEFAULT_LISTEN[] = "127.0.0.1:8470";

static const double DEFAULT_CPU_BUDGET = 0.25;

enum { MAX_NAME_CHARACTERS = 64 };

typedef struct {
    Config *config;
    const CameraConfig *defaults;
    const char *folder;  /* the file's */
    const char *section; /* the one being read; NULL before the first */
} Reader;

static bool is_for_camera(const char *section)
{
    return g_str_equal(section, CAMERA_SECTION);
}

static int line_of(const int *lines, const char *section, const char *key)
{
    return lines[setting_find(section, key) - SETTINGS];
}

/* ---- Cameras ---- */

/* A name is one segment of a URL's path. */
static bool check_name(const Config *config, const char *name, Error *error)
{
    if (!*name)
        return error_set(error, "a camera needs a name, as in [camera porch]");
    if (!g_utf8_validate(name, -1, NULL))
        return error_set(error, "the camera's name is not UTF-8; save the file as UTF-8");
    if (g_utf8_strlen(name, -1) > MAX_NAME_CHARACTERS ||
        g_regex_match_simple("^\\.|[/[:cntrl:]]", name, 0, 0))
        return error_set(error,
                         "a camera's name has at most %d characters, no / and no leading dot",
                         MAX_NAME_CHARACTERS);
    const CameraConfig *twin = config_find_camera(config, name);
    if (twin)
        return error_set(error, "there is already a camera %s, on line %d", name, twin->line);
    return true;
}

static CameraConfig *last_camera(const Config *config)
{
    return &config->cameras[config->camera_count - 1];
}

static bool add_camera(Reader *reader, const char *name, int line, Error *error)
{
    Config *config = reader->config;
    if (!check_name(config, name, error))
        return false;
    config->camera_count++;
    config->cameras = g_renew(CameraConfig, config->cameras, config->camera_count);
    CameraConfig *camera = last_camera(config);
    *camera = *reader->defaults;
    camera->name = g_strdup(name);
    camera->line = line;
    return true;
}

static bool add_bare_sources(Reader *reader, const char *const *sources, Error *error)
{
    for (int i = 0; sources && sources[i]; i++) {
        g_autofree char *name = g_strdup_printf("cam%d", i + 1);
        if (!add_camera(reader, name, 0, error) ||
            !setting_parse(setting_find(CAMERA_SECTION, "source"), sources[i], NULL,
                           last_camera(reader->config), error))
            return error_prefix(error, "source %d", i + 1);
    }
    return true;
}

/* ---- The file ---- */

static bool on_section(void *data, const char *kind, const char *name, int line, Error *error)
{
    Reader *reader = data;
    reader->section = NULL;
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (g_str_equal(SETTINGS[i].section, kind))
            reader->section = SETTINGS[i].section;
    }
    if (!reader->section)
        return error_set(error,
                         "unknown section [%s]; use [http], [storage], [learner] or "
                         "[camera NAME]",
                         kind);
    if (is_for_camera(kind))
        return add_camera(reader, name, line, error);
    return !*name || error_set(error, "[%s] takes no name", kind);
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

    CameraConfig *camera = is_for_camera(reader->section) ? last_camera(reader->config) : NULL;
    void *holder = camera ? (void *)camera : reader->config;
    int *set_on = &(camera ? camera->lines : reader->config->lines)[setting - SETTINGS];
    if (*set_on)
        return error_set(error, "%s: already set on line %d", key, *set_on);
    *set_on = line;
    return setting_parse(setting, value, reader->folder, holder, error) ||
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
    for (int i = 0; i < config->camera_count; i++) {
        CameraConfig *camera = &config->cameras[i];
        if (!describe_source(camera, error))
            return config_blame_camera(config, camera, "source", error);
        if (!line_of(camera->lines, CAMERA_SECTION, "update_interval"))
            camera->update_interval = config->update_interval;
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
    config->cpu_budget = DEFAULT_CPU_BUDGET;
    config->update_interval = defaults->update_interval;

    Reader reader = {.config = config, .defaults = defaults};
    if ((!path || read_file(&reader, path, error)) && add_bare_sources(&reader, sources, error) &&
        complete(config, error))
        return config;
    config_free(config);
    return NULL;
}

static void free_strings(void *holder, bool camera)
{
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (is_for_camera(SETTINGS[i].section) == camera && setting_string(&SETTINGS[i], holder))
            g_free(*setting_string(&SETTINGS[i], holder));
    }
}

void config_free(Config *config)
{
    if (!config)
        return;
    for (int i = 0; i < config->camera_count; i++)
        camera_config_clear(&config->cameras[i]);
    free_strings(config, false);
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
        if (is_for_camera(setting->section) && !setting->live && !setting_equal(setting, old, new))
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
            is_for_camera(SETTINGS[i].section) ? setting_string(&SETTINGS[i], &copy) : NULL;
        if (text)
            *text = g_strdup(*text);
    }
    return copy;
}

void camera_config_clear(CameraConfig *camera)
{
    free_strings(camera, true);
    g_free(camera->name);
    *camera = (CameraConfig){0};
}
