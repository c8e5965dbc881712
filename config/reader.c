#include "config/reader.h"

#include <string.h>

#include "config/ini.h"
#include "config/section.h"
#include "config/validate.h"

typedef struct {
    Config *config;

    const char *folder;     /* the file's */
    ConfigSection *section; /* the one being read; NULL before the first */
} ConfigReader;

/* A section without a name may be taken up again. Zones of different cameras may share a name. */
static bool open_section(ConfigReader *reader, const char *kind, const char *name, int line,
                         Error *error)
{
    ConfigSection *existing = section_find(reader->config, kind, name);
    if (existing && name && existing->owner != OWNER_ZONE)
        return error_set(error, "there is already a %s %s, on line %d", kind, name, existing->line);
    reader->section = existing && !name ? existing : section_add(reader->config, kind, name, line);
    return true;
}

static bool set(ConfigReader *reader, const Setting *setting, const char *value, Error *error)
{
    return setting_parse(setting, value, reader->folder,
                         section_owner(reader->config, reader->section), error);
}

static void append_section_name(GString *text, const Setting *setting)
{
    g_string_append_printf(text, "%s[%s%s]", text->len ? ", " : "", setting->section,
                           setting->owner == OWNER_CONFIG ? "" : " NAME");
}

static bool unknown_section(const char *kind, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (i == 0 || !g_str_equal(SETTINGS[i].section, SETTINGS[i - 1].section))
            append_section_name(known, &SETTINGS[i]);
    }
    return error_set(error, "unknown section [%s]; use %s", kind, known->str);
}

static bool on_section(void *data, const char *kind, const char *name, int line, Error *error)
{
    const Setting *first = setting_find(kind, NULL);
    if (!first)
        return unknown_section(kind, error);
    if (first->owner == OWNER_CONFIG)
        return *name ? error_set(error, "[%s] takes no name", kind)
                     : open_section(data, kind, NULL, line, error);
    if (!*name)
        return error_set(error, "a %s needs a name, as in [%s porch]", kind, kind);
    if (!config_check_name(kind, name, error))
        return false;
    /* An accent may be typed with its letter or after it, and looks the same. */
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return open_section(data, kind, composed, line, error);
}

/* A key of another section mostly means that its heading is still commented out. */
static bool unknown_key(const char *section, const char *key, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autoptr(GString) sections_with_key = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (g_str_equal(SETTINGS[i].key, key))
            append_section_name(sections_with_key, &SETTINGS[i]);
        if (g_str_equal(SETTINGS[i].section, section))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", SETTINGS[i].key);
    }
    if (sections_with_key->len)
        return error_set(error, "%s: it is under [%s], but is a key of %s", key, section,
                         sections_with_key->str);
    return error_set(error, "%s: unknown key; [%s] takes %s", key, section, known->str);
}

static bool on_entry(void *data, const IniEntry *entry, Error *error)
{
    ConfigReader *reader = data;
    const char *key = entry->key;
    if (!reader->section)
        return error_set(error, "%s: put it under a section, such as [camera porch]", key);
    const Setting *setting = setting_find(reader->section->kind, key);
    if (!setting)
        return unknown_key(reader->section->kind, key, error);

    int *set_on = &reader->section->lines[setting - SETTINGS];
    if (*set_on)
        return error_set(error, "%s: already set on line %d", key, *set_on);
    *set_on = entry->line;
    if (entry->maybe_cut && (setting->type == SETTING_SECRET || setting->type == SETTING_NAMES))
        return error_set(error,
                         "%s: the ; or # may be part of the value or start a comment; put "
                         "quotes around the value",
                         key);
    return set(reader, setting, entry->value, error) || error_prefix(error, "%s", key);
}

static bool read_file(ConfigReader *reader, const char *path, Error *error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    reader->folder = folder;
    bool read = ini_visit(path, &(IniVisitor){on_section, on_entry, reader}, error);
    reader->folder = NULL;
    return read;
}

static bool add_bare_sources(ConfigReader *reader, const char *const *sources, Error *error)
{
    for (int i = 0; sources && sources[i]; i++) {
        g_autofree char *name = g_strdup_printf("cam%d", i + 1);
        if (!open_section(reader, CAMERA_SECTION, name, 0, error) ||
            !set(reader, setting_find(CAMERA_SECTION, "source"), sources[i], error))
            return error_prefix(error, "source %d", i + 1);
    }
    return true;
}

/* One that the file has too is hidden by it. */
static bool add_added_section(ConfigReader *reader, const char *kind, json_t *values, Error *error)
{
    const char *name = json_string_value(json_object_get(values, "name"));
    if (section_find(reader->config, kind, name))
        return true;
    reader->section = section_add(reader->config, kind, name, LINE_ADDED);
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        const char *value = json_string_value(json_object_get(values, setting->key));
        if (!value || !g_str_equal(setting->section, kind))
            continue;
        reader->section->lines[setting - SETTINGS] = LINE_ADDED;
        if (!set(reader, setting, value, error))
            return section_locate_error(reader->config, reader->section, setting->key, error);
    }
    return true;
}

static bool add_added(ConfigReader *reader, const SectionEdit *edit, Error *error)
{
    json_t *added = reader->config->added = added_read(reader->config->storage, error);
    bool valid = added && (!edit || added_edit(added, edit, error));
    for (const char *const *kind = ADDED_KINDS; *kind; kind++) {
        const json_t *list = json_object_get(added, *kind);
        for (size_t i = 0; valid && i < json_array_size(list); i++)
            valid = add_added_section(reader, *kind, json_array_get(list, i), error);
    }
    return valid;
}

static char *default_storage(void)
{
    const char *from_systemd = g_getenv("STATE_DIRECTORY"); /* a list, joined by colons */
    if (from_systemd && *from_systemd)
        return g_strndup(from_systemd, strcspn(from_systemd, ":"));
    return g_build_filename(g_get_user_state_dir(), "egret", NULL);
}

static Config *config_new(const char *path)
{
    Config *config = g_new0(Config, 1);
    settings_set_defaults(OWNER_CONFIG, config);
    config->storage = default_storage();
    config->path = g_strdup(path);
    config->sections = g_ptr_array_new_with_free_func(g_free);
    return config;
}

Config *config_read_edited(const char *path, const char *const *sources, const SectionEdit *edit,
                           Error *error)
{
    Config *config = config_new(path);
    ConfigReader reader = {.config = config};
    if ((!path || read_file(&reader, path, error)) && add_bare_sources(&reader, sources, error) &&
        add_added(&reader, edit, error) && validate_config(config, error))
        return config;
    config_free(config);
    return NULL;
}

Config *config_read(const char *path, const char *const *sources, Error *error)
{
    return config_read_edited(path, sources, NULL, error);
}

Config *config_of_camera(json_t *camera, Error *error)
{
    Config *config = config_new(NULL);
    if (add_added_section(&(ConfigReader){.config = config}, CAMERA_SECTION, camera, error) &&
        validate_config(config, error))
        return config;
    config_free(config);
    return NULL;
}
