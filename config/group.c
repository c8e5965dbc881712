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

static void append_level(char **path, const char *level)
{
    g_autofree char *parent = *path;
    *path = g_strconcat(parent, "/", level, NULL);
}

bool group_choose(Config *config, const char *group, Error *error)
{
    if (group && !check_exists(config, group, error))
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
