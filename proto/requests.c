#include "proto/requests.h"

#include <glib.h>

#include "config/config.h"

/* ---- A patch of settings ---- */

static bool read_switch(const json_t *value, bool *on, Error *error)
{
    *on = json_is_true(value);
    return json_is_boolean(value) || error_set(error, "expected true or false");
}

static bool read_field(const char *key, const json_t *value, CameraPatch *patch, Error *error)
{
    if (g_str_equal(key, "detect"))
        return read_switch(value, &patch->detect, error);
    if (g_str_equal(key, "armed"))
        return read_switch(value, &patch->armed, error);
    if (!g_str_equal(key, "update_interval"))
        return error_set(error, "only update_interval, detect and armed can be changed here");
    json_int_t frames = json_integer_value(value);
    if (!json_is_integer(value) || frames < 0 || frames > MAX_UPDATE_INTERVAL)
        return error_set(error, "expected a whole number from 0 to %d", MAX_UPDATE_INTERVAL);
    patch->update_interval = (int)frames;
    return true;
}

bool camera_patch_parse(const char *text, size_t length, CameraPatch *patch, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    for (void *field = json_object_iter(body); field; field = json_object_iter_next(body, field)) {
        const char *key = json_object_iter_key(field);
        if (!read_field(key, json_object_iter_value(field), patch, error))
            return error_prefix(error, "%s", key);
    }
    return body != NULL;
}

/* ---- Corrections ---- */

static const char *const KINDS[CLASSES] = {[BACKGROUND] = "false", [OBJECT] = "missed"};

static bool read_kind(const json_t *kind, int32_t *side, Error *error)
{
    for (*side = 0; *side < CLASSES; ++*side) {
        if (g_strcmp0(json_string_value(kind), KINDS[*side]) == 0)
            return true;
    }
    return error_set(error, "kind: expected the string \"false\" or \"missed\"");
}

static bool read_moment(const json_t *text, int64_t *time, Error *error)
{
    return !text || json_is_null(text) ||
           (json_is_string(text) && time_from_text(json_string_value(text), time)) ||
           error_set(error, "time: expected a time such as 2030-01-31T18:00:00Z");
}

static bool read_pixels(const json_t *box, const char *key, int least, float *pixels, Error *error)
{
    const json_t *number = json_object_get(box, key);
    double value = json_number_value(number);
    if (!json_is_number(number) || value < least || value > FRAME_MAX_SIDE)
        return error_set(error, "box.%s: expected a number from %d to %d", key, least,
                         FRAME_MAX_SIDE);
    *pixels = (float)value;
    return true;
}

static bool read_box(const json_t *object, Box *box, Error *error)
{
    if (!json_is_object(object))
        return error_set(error, "box: expected an object with x, y, w and h");
    return read_pixels(object, "x", -FRAME_MAX_SIDE, &box->x, error) &&
           read_pixels(object, "y", -FRAME_MAX_SIDE, &box->y, error) &&
           read_pixels(object, "w", 1, &box->w, error) &&
           read_pixels(object, "h", 1, &box->h, error);
}

bool correction_parse(const char *text, size_t length, Correction *correction, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    return body && read_kind(json_object_get(body, "kind"), &correction->label, error) &&
           read_moment(json_object_get(body, "time"), &correction->time, error) &&
           read_box(json_object_get(body, "box"), &correction->box, error);
}

json_t *correction_to_json(const Correction *correction)
{
    return json_pack("{si ss so so}", "id", correction->id, "kind", KINDS[correction->label],
                     "time", time_to_json(correction->time), "box", box_to_json(correction->box));
}

/* ---- Zones ---- */

static bool read_outline(const json_t *points, Zone *zone, Error *error)
{
    for (size_t i = 0; i < json_array_size(points); i++) {
        Point point;
        if (json_unpack(json_array_get(points, i), "[FF!]", &point.x, &point.y) != 0)
            return error_set(error, "expected pairs such as [0.1, 0.9]");
        if (!polygon_add(&zone->outline, point, error))
            return false;
    }
    return zone_check_outline(zone, error);
}

static bool read_zone(json_t *object, Zone *zone, Error *error)
{
    const char *name, *kind = "zone";
    json_t *points;
    int read_only;
    json_error_t cause;
    if (json_unpack_ex(object, &cause, JSON_STRICT, "{ss s?s so s?F s?b}", "name", &name, "kind",
                       &kind, "points", &points, "dwell", &zone->dwell, "read_only",
                       &read_only) != 0)
        return error_set(error, "%s", cause.text);
    zone->kind = zone_kind_of(kind);
    if (zone->kind == ZONE_KINDS)
        return error_set(error, "kind: expected \"zone\", \"mask\" or \"line\"");
    if (zone->dwell < 0 || zone->dwell > ZONE_MAX_DWELL ||
        (zone->kind != ZONE_AREA && zone->dwell > 0))
        return error_set(error, "dwell: expected from 0 to %d seconds, and 0 for a mask or line",
                         ZONE_MAX_DWELL);
    if (!read_outline(points, zone, error))
        return error_prefix(error, "points");
    if (!config_check_name(kind, name, error))
        return false;
    zone->name = g_intern_string(name);
    return true;
}

static bool add_zone(GArray *zones, json_t *object, Error *error)
{
    if (json_is_true(json_object_get(object, "read_only")))
        return true;
    Zone zone = {0};
    if (zones->len == ZONES_MAX)
        return error_set(error, "a camera has at most %d zones, masks and lines", ZONES_MAX);
    if (!read_zone(object, &zone, error))
        return false;
    if (zones_find(zones, zone.name))
        return error_set(error, "there is another called %s", zone.name);
    g_array_append_val(zones, zone);
    return true;
}

static bool add_zones(GArray *zones, const json_t *list, Error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!add_zone(zones, json_array_get(list, i), error))
            return error_prefix(error, "zones[%zu]", i);
    }
    return json_is_array(list) || error_set(error, "zones: expected an array");
}

GArray *zones_parse(const char *text, size_t length, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    g_autoptr(GArray) zones = g_array_new(false, false, sizeof(Zone));
    if (!body || !add_zones(zones, json_object_get(body, "zones"), error))
        return NULL;
    return g_steal_pointer(&zones);
}

json_t *zones_parse_renamed(const char *text, size_t length, const GArray *zones, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    json_t *renamed = json_object_get(body, "renamed");
    if (!renamed)
        return json_object();
    bool valid = json_is_object(renamed);
    for (void *pair = json_object_iter(renamed); pair; pair = json_object_iter_next(renamed, pair))
        valid &=
            zones_find(zones, g_intern_string(json_string_value(json_object_iter_value(pair)))) !=
            NULL;
    if (!valid)
        error_set(error,
                  "renamed: expected {\"old name\": \"new name\"}, with new names from zones");
    return valid ? json_incref(renamed) : NULL;
}

static json_t *zone_to_json(const Zone *zone)
{
    json_t *points = json_array();
    for (int i = 0; i < zone->outline.count; i++) {
        Point point = zone->outline.points[i];
        json_array_append_new(points, json_pack("[ff]", point.x, point.y));
    }
    return json_pack("{ss ss so sf sb}", "name", zone->name, "kind", ZONE_KIND_NAMES[zone->kind],
                     "points", points, "dwell", zone->dwell, "read_only", zone->read_only);
}

json_t *zones_to_json(const GArray *zones)
{
    json_t *list = json_array();
    for (guint i = 0; i < zones->len; i++)
        json_array_append_new(list, zone_to_json(&g_array_index(zones, Zone, i)));
    return json_pack("{so}", "zones", list);
}

const Zone *zones_find(const GArray *zones, const char *name)
{
    for (guint i = 0; i < zones->len; i++) {
        if (g_array_index(zones, Zone, i).name == name)
            return &g_array_index(zones, Zone, i);
    }
    return NULL;
}
