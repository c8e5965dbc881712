#include "config/reader.h"

#include "config/config.h"
#include "config/ini.h"
#include "config/section.h"

typedef struct {
    Config *config;
    const CameraConfig *defaults;
    const char *folder;     /* the file's */
    ConfigSection *section; /* the one being read; NULL before the first */
} Reader;

/* A section without a name may be taken up again. Zones of different cameras may share a name. */
static bool open_section(Reader *reader, const char *kind, const char *name, int line, Error *error)
{
    ConfigSection *twin = section_find(reader->config, kind, name);
    if (twin && name && twin->holder != HELD_BY_ZONE)
        return error_set(error, "there is already a %s %s, on line %d", kind, name, twin->line);
    reader->section =
        twin && !name ? twin : section_add(reader->config, kind, name, line, reader->defaults);
    return true;
}

static bool set(Reader *reader, const Setting *setting, const char *value, Error *error)
{
    return setting_parse(setting, value, reader->folder,
                         section_holder(reader->config, reader->section), error);
}

static void append_heading(GString *text, const Setting *setting)
{
    g_string_append_printf(text, "%s[%s%s]", text->len ? ", " : "", setting->section,
                           setting->holder == HELD_BY_CONFIG ? "" : " NAME");
}

static bool refuse_section(const char *kind, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (i == 0 || !g_str_equal(SETTINGS[i].section, SETTINGS[i - 1].section))
            append_heading(known, &SETTINGS[i]);
    }
    return error_set(error, "unknown section [%s]; use %s", kind, known->str);
}

static bool on_section(void *data, const char *kind, const char *name, int line, Error *error)
{
    const Setting *first = setting_find(kind, NULL);
    if (!first)
        return refuse_section(kind, error);
    if (first->holder == HELD_BY_CONFIG)
        return *name ? error_set(error, "[%s] takes no name", kind)
                     : open_section(data, kind, NULL, line, error);
    if (!*name)
        return error_set(error, "a %s needs a name, as in [%s porch]", kind, kind);
    if (!name_check(kind, name, error))
        return false;
    /* An accent may be typed with its letter or after it, and looks the same. */
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return open_section(data, kind, composed, line, error);
}

/* A key of another section mostly means that its heading is still commented out. */
static bool refuse_key(const char *section, const char *key, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autoptr(GString) homes = g_string_new(NULL);
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (g_str_equal(SETTINGS[i].key, key))
            append_heading(homes, &SETTINGS[i]);
        if (g_str_equal(SETTINGS[i].section, section))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", SETTINGS[i].key);
    }
    if (homes->len)
        return error_set(error, "%s: it is under [%s], but is a key of %s", key, section,
                         homes->str);
    return error_set(error, "%s: unknown key; [%s] takes %s", key, section, known->str);
}

static bool on_entry(void *data, const IniEntry *entry, Error *error)
{
    Reader *reader = data;
    const char *key = entry->key;
    if (!reader->section)
        return error_set(error, "%s: put it under a section, such as [camera porch]", key);
    const Setting *setting = setting_find(reader->section->kind, key);
    if (!setting)
        return refuse_key(reader->section->kind, key, error);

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

static bool read_file(Reader *reader, const char *path, Error *error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    reader->folder = folder;
    bool read = ini_visit(path, &(IniVisitor){on_section, on_entry, reader}, error);
    reader->folder = NULL;
    return read;
}

static bool add_bare_sources(Reader *reader, const char *const *sources, Error *error)
{
    for (int i = 0; sources && sources[i]; i++) {
        g_autofree char *name = g_strdup_printf("cam%d", i + 1);
        if (!open_section(reader, CAMERA_SECTION, name, 0, error) ||
            !set(reader, setting_find(CAMERA_SECTION, "source"), sources[i], error))
            return error_prefix(error, "source %d", i + 1);
    }
    return true;
}

bool reader_fill(Config *config, const char *const *sources, const CameraConfig *defaults,
                 Error *error)
{
    Reader reader = {.config = config, .defaults = defaults};
    return (!config->path || read_file(&reader, config->path, error)) &&
           add_bare_sources(&reader, sources, error);
}
