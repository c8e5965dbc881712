#include "config/reader.h"

#include <string.h>

#include "config/defaults.h"
#include "config/group.h"
#include "config/include.h"
#include "config/ini.h"
#include "config/passwords.h"
#include "config/section.h"
#include "config/validate.h"

enum { MAX_FILE_DEPTH = 8 };

/* Each file has its own. */
typedef struct {
    Config *config;
    GHashTable *files_read;

    GQuark file;
    int depth;              /* 1 for the file on the command line */
    const char *folder;     /* the file's */
    ConfigSection *section; /* the one being read; NULL before the first */
} ConfigReader;

/* A section without a name may be taken up again. Zones of different cameras may share a name. */
static bool open_section(ConfigReader *reader, const char *kind, const char *name, int line,
                         Error *error)
{
    Place place = {reader->file, line};
    ConfigSection *existing = section_find(reader->config, kind, name);
    if (existing && name && existing->owner != OWNER_ZONE) {
        g_autofree char *where = place_describe(existing->place, place);
        return error_set(error, "there is already a %s %s, on %s", kind, name, where);
    }
    reader->section = existing && !name ? existing : section_add(reader->config, kind, name, place);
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
    return error_set(
        error, "unknown section [%s]; use %s, [" DEFAULTS_SECTION "], [" GROUP_SECTION " NAME]",
        kind, known->str);
}

static bool on_section(void *data, const char *kind, const char *name, int line, Error *error)
{
    const Setting *first = setting_find(section_keys_kind(kind), NULL);
    if (!first)
        return unknown_section(kind, error);
    if (first->owner == OWNER_CONFIG || g_str_equal(kind, DEFAULTS_SECTION))
        return *name ? error_set(error, "[%s] takes no name", kind)
                     : open_section(data, kind, NULL, line, error);
    if (!*name)
        return error_set(error, "a %s needs a name, as in [%s porch]", kind, kind);
    if (g_str_equal(kind, GROUP_SECTION) ? !group_check_name(name, error)
                                         : !config_check_name(kind, name, error))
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
        if (g_str_equal(SETTINGS[i].section, section_keys_kind(section)) &&
            (g_str_equal(SETTINGS[i].section, section) ||
             defaults_check_setting(section, &SETTINGS[i], error)))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", SETTINGS[i].key);
    }
    if (sections_with_key->len)
        return error_set(error, "%s: it is under [%s], but is a key of %s", key, section,
                         sections_with_key->str);
    return error_set(error, "%s: unknown key; [%s] takes %s", key, section, known->str);
}

static bool read_file(void *data, const char *path, Error *error);

static bool include(ConfigReader *reader, const char *value, Error *error)
{
    if (!*value)
        return error_set(error, "expected a folder or a file");
    if (reader->depth == MAX_FILE_DEPTH)
        return error_set(error, "files include each other more than %d deep", MAX_FILE_DEPTH);
    g_autofree char *path = NULL;
    return setting_parse_path(value, reader->folder, &path, error) &&
           include_visit(path, reader->files_read, read_file, reader, error);
}

static bool on_entry(void *data, const IniEntry *entry, Error *error)
{
    ConfigReader *reader = data;
    const char *key = entry->key;
    if (g_str_equal(key, "include"))
        return include(reader, entry->value, error) || error_prefix(error, "%s", key);
    if (!reader->section)
        return error_set(error, "%s: put it under a section, such as [camera porch]", key);
    const Setting *setting = setting_find(section_keys_kind(reader->section->kind), key);
    if (!setting)
        return unknown_key(reader->section->kind, key, error);
    if (reader->section->shared && !defaults_check_setting(reader->section->kind, setting, error))
        return error_prefix(error, "%s", key);

    Place place = {reader->file, entry->line},
          *set_at = &reader->section->places[setting - SETTINGS];
    if (set_at->line) {
        g_autofree char *where = place_describe(*set_at, place);
        return error_set(error, "%s: already set on %s", key, where);
    }
    *set_at = place;
    if (entry->maybe_cut && (setting->type == SETTING_SECRET || setting->type == SETTING_NAMES))
        return error_set(error,
                         "%s: the ; or # may be part of the value or start a comment; put "
                         "quotes around the value",
                         key);
    return set(reader, setting, entry->value, error) || error_prefix(error, "%s", key);
}

/* `data` is the reader of the file that includes it. */
static bool read_file(void *data, const char *path, Error *error)
{
    const ConfigReader *outer = data;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    ConfigReader reader = {outer->config, outer->files_read, g_quark_from_string(path),
                           outer->depth + 1, .folder = folder};
    return ini_visit(path, &(IniVisitor){on_section, on_entry, &reader}, error);
}

/* Only their cameras take shared settings, so that a shared password goes to no host that was
 * named through the API. */
static bool read_files(Config *config, Error *error)
{
    g_autoptr(GHashTable) files_read = include_record_new();
    include_record_add(files_read, config->path);
    if (!read_file(&(ConfigReader){config, .files_read = files_read}, config->path, error))
        return false;
    defaults_apply(config);
    return true;
}

static bool override_listen(Config *config, const char *listen, Error *error)
{
    const Setting *setting = setting_find("http", "listen");
    ConfigSection *http = section_find(config, "http", NULL);
    if (http)
        http->places[setting - SETTINGS] =
            (Place){0}; /* the file is not to blame for a busy port */
    return setting_parse(setting, listen, NULL, config, error) || error_prefix(error, "--listen");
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
    reader->section = section_add(reader->config, kind, name, (Place){.line = LINE_ADDED});
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        const char *value = json_string_value(json_object_get(values, setting->key));
        if (!value || !g_str_equal(setting->section, kind))
            continue;
        reader->section->places[setting - SETTINGS].line = LINE_ADDED;
        if (!set(reader, setting, value, error))
            return section_locate_error(reader->section, setting->key, error);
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
    sections_init(config);
    return config;
}

/* The whole site is validated, so that every group refuses the same mistakes. Only then are the
 * other groups dropped, before any file of theirs is needed. */
static bool fill(Config *config, const ConfigArguments *arguments, const SectionEdit *edit,
                 Error *error)
{
    ConfigReader reader = {.config = config};
    if ((arguments->path && !read_files(config, error)) ||
        (arguments->listen && !override_listen(config, arguments->listen, error)) ||
        !group_choose(config, arguments->group, error) ||
        !add_bare_sources(&reader, arguments->sources, error) || !add_added(&reader, edit, error) ||
        !validate_config(config, error))
        return false;
    group_drop_others(config);
    return passwords_read(config, error);
}

Config *config_read_edited(const ConfigArguments *arguments, const SectionEdit *edit, Error *error)
{
    Config *config = config_new(arguments->path);
    if (fill(config, arguments, edit, error))
        return config;
    config_free(config);
    return NULL;
}

Config *config_read(const ConfigArguments *arguments, Error *error)
{
    return config_read_edited(arguments, NULL, error);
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
