#include "daemon/events/zone_set.h"

#include <string.h>

#include "base/files.h"
#include "base/log.h"

/* NULL if there is no file that can be used. */
static GArray *read_drawn(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size;
    Error error;
    GArray *zones = NULL;
    if (g_file_get_contents(path, &text, &size, &cause))
        zones = zones_parse(text, size, &error);
    else
        error_set(&error, "%s", cause->message);
    if (!zones && g_file_test(path, G_FILE_TEST_EXISTS))
        log_line(LOG_ERR, "%s: %s; going on without its zones%s", path, error.message,
                 files_set_aside(path) ? ", and it is set aside" : "");
    return zones;
}

void zone_set_init(ZoneSet *set, const char *folder)
{
    set->path = g_build_filename(folder, "zones.json", NULL);
    set->drawn = read_drawn(set->path);
    if (!set->drawn)
        set->drawn = g_array_new(false, false, sizeof(Zone));
    set->all = g_array_copy(set->drawn);
}

void zone_set_clear(ZoneSet *set)
{
    g_array_unref(set->all);
    g_array_unref(set->drawn);
    g_free(set->path);
}

static void add_drawn(ZoneSet *set)
{
    for (guint i = 0; i < set->drawn->len; i++) {
        const Zone *zone = &g_array_index(set->drawn, Zone, i);
        if (!zones_find(set->all, zone->name))
            g_array_append_vals(set->all, zone, 1);
    }
}

void zone_set_configure(ZoneSet *set, const Config *config, const char *camera)
{
    g_array_set_size(set->all, 0);
    for (int i = 0; i < config->zone_count; i++) {
        if (g_str_equal(config->zones[i].camera, camera))
            g_array_append_val(set->all, config->zones[i].zone);
    }
    add_drawn(set);
}

bool zone_set_check(const ZoneSet *set, const Config *config, const GArray *drawn, Error *error)
{
    for (guint i = 0; i < drawn->len; i++) {
        const Zone *zone = &g_array_index(drawn, Zone, i);
        const Zone *same_name = zones_find(set->all, zone->name);
        if (same_name && same_name->read_only)
            return error_set(error, "%s is in the configuration file; change it there", zone->name);
        if (!config_check_zone_name(config, zone, error))
            return false;
    }
    return true;
}

bool zone_set_store(const ZoneSet *set, const GArray *drawn, Error *error)
{
    json_auto_t *json = zones_to_json(drawn);
    g_autofree char *text = json_dumps(json, WIRE_FORMAT);
    return text ? files_write(set->path, text, strlen(text), error) : error_no_memory(error);
}

void zone_set_draw(ZoneSet *set, GArray *drawn)
{
    g_array_unref(set->drawn);
    set->drawn = drawn;
    guint configured = 0;
    while (configured < set->all->len && g_array_index(set->all, Zone, configured).read_only)
        configured++;
    g_array_set_size(set->all, configured);
    add_drawn(set);
}

Point foot_point(Box box, int width, int height)
{
    return (Point){(box.x + box.w / 2) / (double)width, (box.y + box.h) / (double)height};
}

bool zone_set_masks(const ZoneSet *set, Point foot)
{
    for (guint i = 0; i < set->all->len; i++) {
        const Zone *zone = &g_array_index(set->all, Zone, i);
        if (zone->kind == ZONE_MASK && polygon_contains(&zone->outline, foot))
            return true;
    }
    return false;
}
