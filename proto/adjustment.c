#include "proto/adjustment.h"

#include <glib.h>

#include "config/config.h"
#include "proto/json.h"

static bool read_field(const char *key, const json_t *value, Adjustment *adjustment, Error *error)
{
    if (g_str_equal(key, "detect")) {
        adjustment->detect = json_is_true(value);
        return json_is_boolean(value) || error_set(error, "expected true or false");
    }
    if (!g_str_equal(key, "update_interval"))
        return error_set(error, "only update_interval and detect can be changed here");
    json_int_t frames = json_integer_value(value);
    if (!json_is_integer(value) || frames < 0 || frames > LONGEST_INTERVAL)
        return error_set(error, "expected a whole number from 0 to %d", LONGEST_INTERVAL);
    adjustment->update_interval = (int)frames;
    return true;
}

bool adjustment_parse(const char *text, size_t length, Adjustment *adjustment, Error *error)
{
    json_auto_t *body = object_parse(text, length, error);
    for (void *field = json_object_iter(body); field; field = json_object_iter_next(body, field)) {
        const char *key = json_object_iter_key(field);
        if (!read_field(key, json_object_iter_value(field), adjustment, error))
            return error_prefix(error, "%s", key);
    }
    return body != NULL;
}
