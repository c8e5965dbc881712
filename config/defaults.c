#include "config/defaults.h"

#include "base/url.h"
#include "config/section.h"

bool defaults_check_setting(const char *kind, const Setting *setting, Error *error)
{
    if (setting->unshared)
        return error_set(error, "cameras cannot share it; put it under [camera NAME]");
    return !g_str_equal(kind, GROUP_SECTION) || !g_str_equal(setting->key, "group") ||
           error_set(error, "a group cannot be in another");
}

/* A camera's own login wins, in whichever way it is written. */
static bool is_overridden(const ConfigSection *section, const Address *source, const char *key)
{
    if (g_str_equal(key, "user"))
        return source->user != NULL;
    return g_str_has_prefix(key, "password") &&
           (source->password || section_line(section, "password") ||
            section_line(section, "password_file"));
}

static void inherit(CameraConfig *camera, ConfigSection *section, const ConfigSection *shared)
{
    if (!shared)
        return;
    Address source = {0};
    if (camera->source && !address_parse(camera->source, &source, &(Error){""}))
        return; /* validation says why */

    /* Its state before, so that a section with both forms of a password is found out. */
    const ConfigSection own = *section;
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (!shared->places[i].line || own.places[i].line ||
            is_overridden(&own, &source, SETTINGS[i].key))
            continue;
        setting_copy(&SETTINGS[i], shared->shared, camera);
        section->places[i] = shared->places[i];
    }
    address_clear(&source);
}

void defaults_apply(Config *config)
{
    const ConfigSection *defaults = section_find(config, DEFAULTS_SECTION, NULL);
    for (int i = 0; i < config->camera_count; i++) {
        CameraConfig *camera = &config->cameras[i];
        ConfigSection *section = section_find(config, CAMERA_SECTION, camera->name);
        const char *group =
            defaults && !section_line(section, "group") ? defaults->shared->group : camera->group;
        inherit(camera, section, section_find(config, GROUP_SECTION, group));
        inherit(camera, section, defaults);
    }
}
