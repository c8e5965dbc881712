#include "daemon/events/zoning.h"

#include <string.h>

#include "daemon/log.h"
#include "daemon/storage.h"

/* NULL if there is no file that can be used. */
static GArray *read_drawn(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) fault = NULL;
    size_t size;
    Error error;
    GArray *zones = NULL;
    if (g_file_get_contents(path, &text, &size, &fault))
        zones = zones_parse(text, size, &error);
    else
        error_set(&error, "%s", fault->message);
    if (!zones && g_file_test(path, G_FILE_TEST_EXISTS))
        log_line(LOG_ERR, "%s: %s; going on without its zones%s", path, error.message,
                 storage_set_aside(path) ? ", and it is set aside" : "");
    return zones;
}

void zoning_init(Zoning *zoning, const char *folder)
{
    zoning->path = g_build_filename(folder, "zones.json", NULL);
    zoning->drawn = read_drawn(zoning->path);
    if (!zoning->drawn)
        zoning->drawn = g_array_new(false, false, sizeof(Zone));
    zoning->all = g_array_copy(zoning->drawn);
}

void zoning_clear(Zoning *zoning)
{
    g_array_unref(zoning->all);
    g_array_unref(zoning->drawn);
    g_free(zoning->path);
}

static void add_drawn(Zoning *zoning)
{
    for (guint i = 0; i < zoning->drawn->len; i++) {
        const Zone *zone = &g_array_index(zoning->drawn, Zone, i);
        if (!zones_find(zoning->all, zone->name))
            g_array_append_vals(zoning->all, zone, 1);
    }
}

void zoning_configure(Zoning *zoning, const Config *config, const char *camera)
{
    g_array_set_size(zoning->all, 0);
    for (int i = 0; i < config->zone_count; i++) {
        if (g_str_equal(config->zones[i].camera, camera))
            g_array_append_val(zoning->all, config->zones[i].zone);
    }
    add_drawn(zoning);
}

bool zoning_check(const Zoning *zoning, const Config *config, const GArray *drawn, Error *error)
{
    for (guint i = 0; i < drawn->len; i++) {
        const Zone *zone = &g_array_index(drawn, Zone, i);
        const Zone *namesake = zones_find(zoning->all, zone->name);
        if (namesake && namesake->read_only)
            return error_set(error, "%s is in the configuration file; change it there", zone->name);
        if (!config_check_zone_name(config, zone, error))
            return false;
    }
    return true;
}

bool zoning_store(const Zoning *zoning, const GArray *drawn, Error *error)
{
    json_auto_t *json = zones_to_json(drawn);
    g_autofree char *text = json_dumps(json, WIRE_FORMAT);
    return text ? storage_write(zoning->path, text, strlen(text), error) : error_no_memory(error);
}

void zoning_draw(Zoning *zoning, GArray *drawn)
{
    g_array_unref(zoning->drawn);
    zoning->drawn = drawn;
    guint configured = 0;
    while (configured < zoning->all->len && g_array_index(zoning->all, Zone, configured).read_only)
        configured++;
    g_array_set_size(zoning->all, configured);
    add_drawn(zoning);
}

Point footing_of(Box box, int width, int height)
{
    return (Point){(box.x + box.w / 2) / (double)width, (box.y + box.h) / (double)height};
}

bool zoning_masks(const Zoning *zoning, Point footing)
{
    for (guint i = 0; i < zoning->all->len; i++) {
        const Zone *zone = &g_array_index(zoning->all, Zone, i);
        if (zone->mask && polygon_contains(&zone->outline, footing))
            return true;
    }
    return false;
}
