#include "config/group.h"

#include "config/section.h"

/* What {group} in the public URL becomes when no group is chosen. */
static const char ALL_GROUPS[] = "all";

static bool check_exists(const Config *config, const char *group, Error *error)
{
    g_autoptr(GTree) sizes = config_group_sizes(config);
    if (g_tree_lookup_node(sizes, group))
        return true;
    g_autoptr(GString) known = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(sizes); node; node = g_tree_node_next(node))
        g_string_append_printf(known, "%s%s", known->len ? ", " : "; the groups are ",
                               (const char *)g_tree_node_key(node));
    return error_set(error,
                     "there is no group %s: no camera has group = %s, and there is no "
                     "[group %s]%s",
                     group, group, group, known->str);
}

/* A second spelling is most likely a slip, whose cameras nothing would run. */
static bool check_spellings(const Config *config, Error *error)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < config->sections->len; i++) {
        const ConfigSection *section = config->sections->pdata[i];
        bool is_camera = g_str_equal(section->kind, CAMERA_SECTION);
        if (!is_camera && !g_str_equal(section->kind, GROUP_SECTION))
            continue;
        const char *group = is_camera ? config->cameras[section->index].group : section->name;
        char *lower = g_ascii_strdown(group, -1);
        const char *first = g_hash_table_lookup(spellings, lower);
        g_hash_table_insert(spellings, lower, (char *)group);
        if (first && !g_str_equal(first, group)) {
            error_set(error, "the groups %s and %s differ only in case", first, group);
            return section_locate_error(section, "group", error);
        }
    }
    return true;
}

static void append_level(char **path, const char *level)
{
    g_autofree char *parent = *path;
    *path = g_strconcat(parent, "/", level, NULL);
}

bool group_choose(Config *config, const char *group, Error *error)
{
    if (!check_spellings(config, error) || (group && !check_exists(config, group, error)))
        return false;
    if (config->public_url) {
        GString *url = g_string_new(config->public_url);
        g_string_replace(url, "{group}", group ? group : ALL_GROUPS, 0);
        g_free(config->public_url);
        config->public_url = g_string_free(url, false);
    }
    if (!group)
        return true;
    config->group = g_intern_string(group);
    append_level(&config->storage, "groups");
    append_level(&config->storage, group);
    if (config->mqtt.prefix) /* the default one follows from the storage folder */
        append_level(&config->mqtt.prefix, group);
    return true;
}

static bool has_any_camera(const Config *config, const char *list)
{
    g_auto(GStrv) names = config_list_split(list);
    bool found = config_find_camera(config, list) != NULL;
    for (char **name = names; !found && *name; name++)
        found = config_find_camera(config, *name) != NULL;
    return found;
}

/* Those from the command line and the API are this process's, whatever its group. */
static bool keeps_camera(const Config *config, const ConfigSection *section)
{
    return !section->place.file ||
           g_str_equal(config->cameras[section->index].group, config->group);
}

static bool keeps_zone(const Config *config, const ConfigSection *section)
{
    return config_find_camera(config, config->zones[section->index].camera) != NULL;
}

static bool keeps_webhook(const Config *config, const ConfigSection *section)
{
    const char *cameras = config->webhooks[section->index].cameras;
    return !section->place.file || !cameras || has_any_camera(config, cameras);
}

void group_drop_others(Config *config)
{
    if (!config->group)
        return;
    sections_filter(config, OWNER_CAMERA, keeps_camera);
    sections_filter(config, OWNER_ZONE, keeps_zone);
    sections_filter(config, OWNER_WEBHOOK, keeps_webhook);
}
